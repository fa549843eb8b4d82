"""What many partitions of the same items have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from partita.core.experiment.sweeps.partitions import canonical, meet
from partita.core.numerics.agreement import adjusted_rand, crosstab
from partita.core.numerics.arrays import Floats, Ints
from partita.core.trees.agglomeration.hierarchy import clusters_of

_MEDOID_CANDIDATES = 20


@dataclass(frozen=True, kw_only=True)
class Cluster:
    """One cluster of the consensus."""

    size: float
    found: float
    """The share of runs that have exactly this cluster."""
    together: float | None
    """The share of runs that keep a pair of its items together, averaged over its pairs."""


class Ballot:
    """Distinct partitions, each with its number of runs, of items that may have weights.

    Items that no partition splits are worked on as one block, so a million rows cost little.
    """

    def __init__(self, partitions: Sequence[Ints], runs: Sequence[int], weights: Floats) -> None:
        self.blocks = meet(partitions)
        self._firsts = np.unique(self.blocks, return_index=True)[1]
        self._partitions = [labels[self._firsts] for labels in partitions]
        self._runs, self._total = runs, sum(runs)
        self._sizes = np.bincount(self.blocks, weights).astype(np.float64)

    @cached_property
    def shares(self) -> Floats:
        """For each pair of blocks, the share of runs that put them in one cluster."""
        counts = np.zeros((len(self._sizes),) * 2, np.min_scalar_type(self._total))
        for labels, runs in zip(self._partitions, self._runs, strict=True):
            counts += (labels[:, None] == labels) * counts.dtype.type(runs)
        return np.asarray(counts / self._total)

    def together(self, items: Ints) -> Floats:
        """The same for each pair of those items."""
        return np.asarray(self.shares[np.ix_(self.blocks[items], self.blocks[items])])

    def majority(self, names: Sequence[str]) -> Ints:
        """Average linkage, for as long as two clusters' pairs are together in most runs.

        It never joins groups between which no pair has a majority, and joins all of a group in
        which each pair has one. So only the groups in between need a tree.
        """
        from scipy.sparse.csgraph import connected_components

        mostly = self.shares > 0.5
        count, groups = connected_components(mostly, directed=False)
        labels = groups[self.blocks].astype(np.intp)
        by_name = np.argsort(names)  # so that ties do not fall by the order of the columns
        for group in np.unique(groups[mostly.sum(axis=1) < np.bincount(groups)[groups]]):
            items = by_name[labels[by_name] == group]
            labels[items] = count + _linked(self.together(items))
            count = labels.max()
        return canonical(labels)

    def medoid(self) -> Ints:
        """Of the first, commonest partitions, the one with the highest mean ARI with all runs."""
        candidates = [labels[self.blocks] for labels in self._partitions[:_MEDOID_CANDIDATES]]
        return max(candidates, key=lambda labels: np.dot(self.agreement(labels), self._runs))

    def agreement(self, consensus: Ints) -> list[float]:
        """The ARI of each partition with one that splits no block."""
        return [float(adjusted_rand(self._crosstab(consensus, each))) for each in self._partitions]

    def clusters(self, consensus: Ints) -> tuple[Cluster, ...]:
        sizes = np.bincount(consensus[self._firsts], self._sizes)
        found, pairs = np.zeros(len(sizes)), np.zeros(len(sizes))
        for labels, runs in zip(self._partitions, self._runs, strict=True):
            table = self._crosstab(consensus, labels)
            met = table > 0
            found += runs * ((met.sum(1) == 1) & (met.sum(0)[met.argmax(1)] == 1))
            pairs += runs * np.maximum(table * (table - 1), 0).sum(1)
        return tuple(
            Cluster(
                size=float(size),
                found=float(whole / self._total),
                together=float(kept / (self._total * size * (size - 1))) if size > 1 else None,
            )
            for size, whole, kept in zip(sizes, found, pairs, strict=True)
        )

    def _crosstab(self, consensus: Ints, labels: Ints) -> Floats:
        return crosstab(consensus[self._firsts], labels, self._sizes)


def _linked(together: Floats) -> Ints:
    """Labels from 1."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    tree = linkage(1 - squareform(together, checks=False), "average")
    return np.asarray(fcluster(tree, 0.5 - 1e-9, "distance"))


def named_groups(labels: Ints, names: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(names[item] for item in group) for group in clusters_of(labels))
