"""What many partitions of the same items have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from partita.core.agreement import adjusted_rand, crosstab
from partita.core.arrays import Floats, Ints
from partita.core.sweeps.partitions import canonical, meet, members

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

    def together(self) -> Floats:
        """For each pair of items, the share of runs that put them in one cluster."""
        counts = np.zeros((len(self._sizes),) * 2, np.min_scalar_type(self._total))
        for labels, runs in zip(self._partitions, self._runs, strict=True):
            counts += (labels[:, None] == labels) * counts.dtype.type(runs)
        return counts[self.blocks][:, self.blocks] / self._total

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


def majority(together: Floats, names: Sequence[str]) -> Ints:
    """Average linkage, for as long as two clusters' pairs are together in most runs."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    by_name = np.argsort(names)  # so that ties do not fall by the order of the columns
    apart = 1 - squareform(together[by_name][:, by_name], checks=False)
    labels = fcluster(linkage(apart, "average"), 0.5 - 1e-9, "distance")
    return canonical(labels[np.argsort(by_name)])


def named_groups(labels: Ints, names: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(names[item] for item in group) for group in members(labels))
