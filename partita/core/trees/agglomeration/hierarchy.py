"""The shape of a tree, from its linkage alone. Nothing here recurses."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from partita.core.numerics.arrays import Bools, Floats, Ints


class Hierarchy:
    """A linkage matrix with its nodes and levels.

    Nodes are numbered as in scipy: the leaves, then the merges.

    Arrays "by level" have p − 1 items, of which item i is the partition into k = i + 1 clusters.
    """

    def __init__(self, linkage: Floats) -> None:
        self.linkage = linkage
        self.leaves = len(linkage) + 1
        self.children = linkage[:, :2].astype(np.int64)
        self.sizes = np.concatenate([np.ones(self.leaves), linkage[:, 3]]).astype(np.int64)

    @cached_property
    def starts(self) -> Ints:
        """By node, where its leaves begin in `order`. The branch with the earliest leaf leads."""
        return branch_starts(self.children, self.sizes)

    @cached_property
    def order(self) -> Ints:
        """The leaves from one end of the dendrogram to the other."""
        return np.argsort(self.starts[: self.leaves])

    @cached_property
    def parents(self) -> Ints:
        """By node; −1 for the root."""
        parents = np.full(len(self.sizes), -1)
        parents[self.children] = np.arange(self.leaves, len(self.sizes))[:, None]
        return parents

    @cached_property
    def is_level(self) -> Bools:
        """By level: False inside a run of merges of equal height, which count as one level."""
        return np.append(np.diff(self.linkage[:, 2]) != 0, True)[::-1]

    @cached_property
    def pairs_within(self) -> Floats:
        """By level: how many pairs of leaves share a cluster."""
        return np.cumsum(self.sizes[self.children].prod(axis=1), dtype=np.float64)[::-1]

    def members(self, node: int) -> Ints:
        return self.order[self.starts[node] :][: self.sizes[node]]

    def nodes_at(self, k: int) -> Ints:
        """The k clusters of a level, in the dendrogram's order."""
        made = 2 * self.leaves - k
        parents = self.parents[:made]
        nodes = np.flatnonzero((parents >= made) | (parents < 0))
        return nodes[np.argsort(self.starts[nodes])]

    def partition(self, k: int) -> Ints:
        """Each leaf's cluster. Clusters count from 0, in the dendrogram's order."""
        in_order = np.repeat(np.arange(k), self.sizes[self.nodes_at(k)])
        return in_order[self.starts[: self.leaves]]

    def newick(self, names: Sequence[str]) -> str:
        """The tree in Newick's format. A branch is as long as its ends differ in height."""
        heights = np.concatenate([np.zeros(self.leaves), self.linkage[:, 2]])
        words: list[str] = []
        waiting: list[int | str] = [";", len(heights) - 1]
        while waiting:
            if isinstance(node := waiting.pop(), str):
                words.append(node)
                continue
            if (parent := self.parents[node]) >= 0:
                waiting.append(f":{heights[parent] - heights[node]:.10g}")
            if node < self.leaves:
                words.append(_quoted(names[node]))
            else:
                first, second = sorted(self.children[node - self.leaves], key=self.starts.item)
                waiting += [")", int(second), ",", int(first), "("]
        return "".join(words)


def branch_starts(children: Ints, sizes: Ints) -> Ints:
    """By node, where its leaves begin in the dendrogram's order.

    Plain loops: a growing tree compiles them, and a stored one is shown without numba.
    """
    leaves = len(children) + 1
    earliest, starts = np.arange(len(sizes)), np.zeros(len(sizes), np.int64)
    for merge in range(leaves - 1):
        earliest[leaves + merge] = min(earliest[children[merge, 0]], earliest[children[merge, 1]])
    for merge in range(leaves - 2, -1, -1):
        first, second = children[merge, 0], children[merge, 1]
        if earliest[first] > earliest[second]:
            first, second = second, first
        starts[first] = starts[leaves + merge]
        starts[second] = starts[first] + sizes[first]
    return starts


def _quoted(name: str) -> str:
    if name.isascii() and name.isalnum():
        return name
    return "'" + " ".join(name.replace("'", "''").splitlines()) + "'"
