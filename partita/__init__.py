"""Cluster respondents and variables, and see whether the clusters hold.

The names below are imported on first use, so that the command starts quickly.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from partita.core.classes.mixture import Mixture as Mixture
    from partita.core.errors import InputError as InputError
    from partita.core.plugins.base import parameter as parameter
    from partita.core.plugins.hooks import hookimpl as hookimpl
    from partita.core.plugins.index import Index as Index
    from partita.core.plugins.index import Score as Score
    from partita.core.reading import read_table as read_table
    from partita.core.table import Column as Column
    from partita.core.table import Table as Table
    from partita.core.version import __version__ as __version__

_HOMES = {
    "Coefficient": "core.trees.coefficient",
    "Column": "core.table",
    "Criterion": "core.trees.criterion",
    "Index": "core.plugins.index",
    "InputError": "core.errors",
    "LatentClasses": "api.latent_classes",
    "Mixture": "core.classes.mixture",
    "Score": "core.plugins.index",
    "Store": "store",
    "Table": "core.table",
    "VariableTree": "api.variable_tree",
    "__version__": "core.version",
    "analyse_table": "api.tables",
    "cluster_variables": "api.trees",
    "compare": "api.comparing",
    "hookimpl": "core.plugins.hooks",
    "inspect": "api.inspection",
    "parameter": "core.plugins.base",
    "predict": "api.prediction",
    "read_table": "core.reading",
    "rerun": "api.rerunning",
    "robustness": "core.sweeps.robustness",
    "select_classes": "api.classes",
    "simulate": "api.simulation",
    "sweep": "api.sweeps",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module 'partita' has no attribute {name!r}")
    return getattr(import_module(f"partita.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
