"""A small tree grown again, keeping the numbers behind each merge."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import squareform

from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats
from partita.core.trees.agglomeration.hierarchy import Hierarchy
from partita.core.trees.spec import TreeSpec


@dataclass(frozen=True)
class Step:
    nodes: list[int]
    """The clusters before the merge."""
    values: Floats
    """Between them: distances on the raw scale, else 1 − Γ. The least pair merges."""
    weight: float
    """The size weight g of the pair that merges."""


def steps(spec: TreeSpec, table: Table, tree: Hierarchy) -> Iterator[Step]:
    """Follow the tree's merges with the criterion's own rule."""
    leaves = spec.leaves(table)
    rule, ranks = spec.criterion.rule(leaves.proximities(spec.scale)), leaves.tie_ranks().copy()
    keys, sizes = squareform(rule.keys()), np.ones(tree.leaves)
    slots = {leaf: leaf for leaf in tree.order.tolist()}
    for merge, children in enumerate(tree.children.tolist()):
        nodes = sorted(slots, key=tree.starts.item)
        living = [slots[node] for node in nodes]
        exact = np.array(
            [[rule.exact(x, y, keys[x, y]) if x != y else 0.0 for y in living] for x in living]
        )
        first, second = sorted(map(slots.pop, children), key=lambda at: (-sizes[at], ranks[at]))
        values = exact if spec.scale == "raw" else spec.criterion.tails(exact)
        yield Step(nodes, values, float(spec.criterion.weight(sizes[first], sizes[second])))
        kept, others = max(first, second), np.array([*slots.values()], np.int64)
        if len(others):
            keys[kept, others] = keys[others, kept] = rule.merge(first, second, others, sizes)
        sizes[kept], ranks[kept] = sizes[first] + sizes[second], ranks[[first, second]].max()
        slots[tree.leaves + merge] = kept
