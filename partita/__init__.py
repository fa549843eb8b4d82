"""Cluster respondents and variables, and see whether the clusters hold.

The names below are imported on first use, so that the command starts quickly.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from partita.api.agreement import robustness as robustness
    from partita.api.checking import check_plugin as check_plugin
    from partita.api.classes import select_classes as select_classes
    from partita.api.comparing import compare as compare
    from partita.api.course import explain as explain
    from partita.api.inspection import inspect as inspect
    from partita.api.latent_classes import LatentClasses as LatentClasses
    from partita.api.latent_trajectories import LatentTrajectories as LatentTrajectories
    from partita.api.latent_transitions import LatentTransitions as LatentTransitions
    from partita.api.prediction import predict as predict
    from partita.api.rerunning import rerun as rerun
    from partita.api.simulation import simulate as simulate
    from partita.api.store import Store as Store
    from partita.api.sweeps import sweep as sweep
    from partita.api.tables import analyse_table as analyse_table
    from partita.api.trajectories import select_trajectories as select_trajectories
    from partita.api.transitions import select_transitions as select_transitions
    from partita.api.trees import cluster_variables as cluster_variables
    from partita.api.variable_tree import VariableTree as VariableTree
    from partita.core.classes.model.derivatives import Label as Label
    from partita.core.classes.model.fit import ClassFit as ClassFit
    from partita.core.classes.model.layout import Block as Block
    from partita.core.classes.model.mixture import Mixture as Mixture
    from partita.core.classes.model.structure import Expectation as Expectation
    from partita.core.classes.model.structure import Structure as Structure
    from partita.core.data.table import Column as Column
    from partita.core.data.table import Table as Table
    from partita.core.data.units import Units as Units
    from partita.core.errors import InputError as InputError
    from partita.core.plugins.base import parameter as parameter
    from partita.core.plugins.hooks import hookimpl as hookimpl
    from partita.core.plugins.index import Index as Index
    from partita.core.plugins.index import Score as Score
    from partita.core.reading import read_table as read_table
    from partita.core.simulation.design import Design as Design
    from partita.core.trees.agglomeration.criterion import Criterion as Criterion
    from partita.core.trees.agglomeration.criterion import Proximities as Proximities
    from partita.core.trees.agglomeration.rules import Rule as Rule
    from partita.core.trees.similarity.coefficient import Coefficient as Coefficient
    from partita.core.trees.similarity.matrix import Similarity as Similarity
    from partita.core.trees.tree import Tree as Tree
    from partita.core.version import __version__ as __version__

_HOMES = {
    "Block": "core.classes.model.layout",
    "ClassFit": "core.classes.model.fit",
    "Coefficient": "core.trees.similarity.coefficient",
    "Column": "core.data.table",
    "Criterion": "core.trees.agglomeration.criterion",
    "Design": "core.simulation.design",
    "Expectation": "core.classes.model.structure",
    "Index": "core.plugins.index",
    "InputError": "core.errors",
    "Label": "core.classes.model.derivatives",
    "LatentClasses": "api.latent_classes",
    "LatentTrajectories": "api.latent_trajectories",
    "LatentTransitions": "api.latent_transitions",
    "Mixture": "core.classes.model.mixture",
    "Proximities": "core.trees.agglomeration.criterion",
    "Rule": "core.trees.agglomeration.rules",
    "Score": "core.plugins.index",
    "Similarity": "core.trees.similarity.matrix",
    "Store": "api.store",
    "Structure": "core.classes.model.structure",
    "Table": "core.data.table",
    "Tree": "core.trees.tree",
    "Units": "core.data.units",
    "VariableTree": "api.variable_tree",
    "__version__": "core.version",
    "analyse_table": "api.tables",
    "check_plugin": "api.checking",
    "cluster_variables": "api.trees",
    "compare": "api.comparing",
    "explain": "api.course",
    "hookimpl": "core.plugins.hooks",
    "inspect": "api.inspection",
    "parameter": "core.plugins.base",
    "predict": "api.prediction",
    "read_table": "core.reading",
    "rerun": "api.rerunning",
    "robustness": "api.agreement",
    "select_classes": "api.classes",
    "select_trajectories": "api.trajectories",
    "select_transitions": "api.transitions",
    "simulate": "api.simulation",
    "sweep": "api.sweeps",
}
if not TYPE_CHECKING:  # checkers cannot read a computed list, and would export nothing
    __all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module 'partita' has no attribute {name!r}")
    return getattr(import_module(f"partita.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(_HOMES)
