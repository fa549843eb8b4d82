"""Indices of a partition that compare the spread within classes with that between them."""

from dataclasses import dataclass

import numpy as np

from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats, Ints
from partita.core.plugins.base import parameter
from partita.core.plugins.index import Index, Score

TOO_FEW_CLASSES = Score(why_undefined="It takes two classes with members.")


@dataclass(frozen=True)
class _Scatter:
    """Squared Euclidean distances, summed over the columns that were answered.

    A category is a unit vector over √2, so two different answers are 1 apart.
    """

    sizes: Floats
    to_own_centre: Floats
    """By row."""
    answered_share: Floats
    """By row."""
    between: float
    apart: Floats
    """(k, k): between the centres."""

    @classmethod
    def of(cls, table: Table, labels: Ints, units: str) -> "_Scatter":
        k, between = int(labels.max()) + 1, 0.0
        own, answers, apart = np.zeros(table.rows), np.zeros(table.rows), np.zeros((k, k))
        for column in table.columns:
            if not (answered := column.answered()).any():
                continue
            values, weights, of = column.values[answered], table.weights[answered], labels[answered]
            if column.is_categorical:
                size = len(column.categories)
                totals = (
                    np.bincount(of * size + values, weights, k * size).reshape(k, size) / 2**0.5
                )
            else:
                values = values / ((units == "range" and np.ptp(values)) or 1)
                totals = np.bincount(of, weights * values, k).astype(np.float64)[:, None]
            counts = np.bincount(of, weights, k)[:, None]
            overall = totals.sum(axis=0) / counts.sum()
            centres = np.where(counts > 0, totals / np.where(counts > 0, counts, 1), overall)
            if column.is_categorical:
                own[answered] += (centres**2).sum(1)[of] - 2**0.5 * centres[of, values] + 0.5
            else:
                own[answered] += (values - centres[of, 0]) ** 2
            answers += answered
            between += float((counts * (centres - overall) ** 2).sum())
            apart += ((centres[:, None] - centres) ** 2).sum(axis=2)
        sizes = np.bincount(labels, table.weights, k).astype(np.float64)
        own[own < 1e-14 * between / table.n] = 0  # rounding must not stand in for no spread
        return cls(sizes, own, answers / len(table.columns), between, apart)


@dataclass(frozen=True)
class _OfScatter(Index):
    by_default = False
    units: str = parameter("range", choices=["range", "raw"])

    def score(self, table: Table, labels: Ints, scatter: _Scatter) -> Score:
        raise NotImplementedError

    def of_partition(self, table: Table, labels: Ints) -> Score:
        found, labels = np.unique(labels, return_inverse=True)
        if len(found) < 2:
            return TOO_FEW_CLASSES
        return self.score(table, labels, _Scatter.of(table, labels, self.units))


@dataclass(frozen=True)
class CalinskiHarabasz(_OfScatter):
    """The Calinski–Harabasz index: the variance between classes over that within them.

        (B/(k − 1)) / (W/(n − k))

    B and W are the sums of squares between and within the k classes of n respondents. Two
    different categories are 1 apart. With `units` range, so are a measurement's extremes; raw
    leaves it as it is. It favours round classes of like size, and with categories often two.
    Caliński and Harabasz (1974).
    """

    name = "calinski_harabasz"
    better = "higher"

    def score(self, table: Table, labels: Ints, scatter: _Scatter) -> Score:
        k, within = len(scatter.sizes), float(table.weights @ scatter.to_own_centre)
        if not within:
            return Score(why_undefined="Within each class, all rows are the same.")
        return Score(scatter.between / (k - 1) / (within / (table.n - k)))


@dataclass(frozen=True)
class DaviesBouldin(_OfScatter):
    """The Davies–Bouldin index: how far each class overlaps the one most like it.

        (1/k) Σₖ maxₗ (sₖ + sₗ)/dₖₗ

    sₖ is the mean Euclidean distance of class k's members to its centre, and dₖₗ the distance
    between two centres. Two different categories are 1 apart. With `units` range, so are a
    measurement's extremes; raw leaves it as it is. It favours round classes.
    Davies and Bouldin (1979).
    """

    name = "davies_bouldin"
    better = "lower"

    def score(self, table: Table, labels: Ints, scatter: _Scatter) -> Score:
        # A row with gaps is taken to be as far off in those as in the columns that it answered.
        distances = np.sqrt(scatter.to_own_centre / np.maximum(scatter.answered_share, 1e-9))
        radii = np.bincount(labels, table.weights * distances) / scatter.sizes
        apart = np.sqrt(scatter.apart) + np.diag(np.full(len(radii), np.inf))
        if not apart.all():
            return Score(why_undefined="Two classes have the same centre.")
        return Score(float(((radii[:, None] + radii) / apart).max(axis=1).mean()))
