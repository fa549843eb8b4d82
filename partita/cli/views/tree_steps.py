"""`partita tree --steps`: a small tree, merge by merge."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import squareform

from partita.api.catalogue import summary
from partita.cli.terminal import heading, note, print_table, say
from partita.core.data.table import Table
from partita.core.experiment.plugin_files import loaded_plugin_files
from partita.core.experiment.run import Experiment
from partita.core.experiment.spec import restore_spec
from partita.core.numerics.arrays import Floats
from partita.core.plugins.registry import Registry
from partita.core.trees.fitted import FittedTree
from partita.core.trees.leaves import Variables
from partita.core.trees.spec import TreeSpec
from partita.core.trees.validation.steps import Step, steps
from partita.core.wording import listed, number

MOST_LEAVES = 30
_WIDEST_MATRIX = 8
_RUNNERS_UP = 3


def print_steps(experiment: Experiment, answer: FittedTree, table: Table) -> None:
    tree = answer.tree
    if tree.leaves > MOST_LEAVES:
        note(f"--steps shows up to {MOST_LEAVES} leaves; this tree has {tree.leaves:,}.")
        return
    spec = restore_spec(answer.run.spec, Registry(loaded_plugin_files(experiment.settings)))
    assert isinstance(spec, TreeSpec)
    say(f"{spec.criterion.name}: {summary(spec.criterion.description())}", "bold")
    if isinstance(leaves := spec.leaves(table), Variables) and tree.leaves <= _WIDEST_MATRIX:
        similarity, order = leaves.similarity(), np.ix_(tree.order, tree.order)
        heading(f"The coefficient s ({leaves.coefficient.name})")
        _print_matrix(answer, tree.order.tolist(), squareform(similarity.s)[order])
        if spec.scale != "raw":
            heading(f"Standardised on the {spec.scale} scale: z, whose normal cdf is the link γ")
            _print_matrix(
                answer, tree.order.tolist(), squareform(similarity.link_z(spec.scale))[order]
            )
    for merge, step in enumerate(steps(spec, table, tree)):
        _print_step(answer, merge, step, "distance" if spec.scale == "raw" else "1 − Γ")
    say()


def _print_step(answer: FittedTree, merge: int, step: Step, measure: str) -> None:
    tree = answer.tree
    heading(f"Merge {merge + 1}: the pair with the least {measure}")
    first, second = sorted(map(step.nodes.index, tree.children[merge]))
    if len(step.nodes) <= _WIDEST_MATRIX:
        _print_matrix(answer, step.nodes, step.values)
    else:
        pairs = sorted(zip(*np.triu_indices(len(step.nodes), 1), strict=True), key=step.values.item)
        rows = [
            [
                _name(answer, step.nodes[x]),
                _name(answer, step.nodes[y]),
                f"{step.values[x, y]:#.3g}",
            ]
            for x, y in pairs[:_RUNNERS_UP]
        ]
        print_table(["nearest pairs", "", measure], rows, left=2)
    joined = " and ".join(_name(answer, step.nodes[at]) for at in (first, second))
    value, node = step.values[first, second], tree.leaves + merge
    members = listed([answer.names[at] for at in tree.members(node)], MOST_LEAVES)
    say(f"{joined} join at {value:#.3g}, making {_name(answer, node)}: {members}.")
    if step.weight != 1 and value < 1:
        g = f"{step.weight:.4g}"
        link = (1 - value) ** (1 / step.weight)
        say(f"Their sizes give g = {g}, so Γ = {link:.4f}^{g} = {1 - value:.4f}.")
    k, levels = len(step.nodes) - 1, answer.run.outcome.levels
    if np.isfinite(levels["stat"][k - 1]):
        figures = f"stat {number(levels['stat'][k - 1])}, SD {number(levels['sd'][k - 1], 3)}"
        say(f"{k} clusters are left: {figures}{', the cut' * (k == answer.k)}.")


def _print_matrix(answer: FittedTree, nodes: Sequence[int], values: Floats) -> None:
    names = [_name(answer, node) for node in nodes]
    rows = [
        [name, *(f"{value:#.3g}" if x < y else "" for x, value in enumerate(values[y, :-1]))]
        for y, name in enumerate(names)
    ]
    print_table(["", *(name[:7] for name in names[:-1])], rows[1:], left=1)


def _name(answer: FittedTree, node: int) -> str:
    return answer.names[node] if node < answer.tree.leaves else f"#{node - answer.tree.leaves + 1}"
