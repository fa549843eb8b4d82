"""Pearson's and Spearman's correlations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats, Ints
from partita.core.trees.similarity.coefficient import Coefficient, Cost
from partita.core.trees.similarity.directions import directions_of_columns
from partita.core.trees.similarity.links import two_sided
from partita.core.trees.similarity.matrix import Similarity
from partita.core.trees.similarity.products import correlations
from partita.plugins.coefficients.batches import RowTerms, scaled_correlations, suits_batches
from partita.plugins.coefficients.checks import require_order
from partita.plugins.coefficients.ranks import rank_correlations


def root_of_n(table: Table) -> float:
    """√(n − 1): over all orders of the rows, r has mean 0 and variance 1/(n − 1)."""
    return float(np.sqrt(max(table.weights.sum() - 1, 0)))


class Correlated(Similarity):
    """A correlation, or with `absolute` its size."""

    def __init__(self, table: Table, absolute: bool) -> None:
        super().__init__(table)
        self.absolute = absolute

    def common_z(self) -> Floats:
        return self.s * root_of_n(self.table)

    def local_z(self) -> Floats:
        return two_sided(self.z) if self.absolute else self.z

    def directions(self, members: Sequence[int] | Ints) -> Ints:
        if not self.absolute:
            return super().directions(members)
        return directions_of_columns([self.table.columns[at] for at in members], self.table.weights)


class _Linear(Correlated):
    def values(self) -> Floats:
        return correlations(self.table.numbers().T, self.table.weights, absolute=self.absolute)

    def under_weights(self, weights: Floats, scale: str) -> Floats | None:
        if not suits_batches(self.table):
            return None
        terms = self.once("terms", lambda: RowTerms(self.table.numbers().T, centre=True))
        return scaled_correlations(terms, weights, scale, absolute=self.absolute)


@dataclass(frozen=True)
class Pearson(Coefficient):
    """The linear correlation: how nearly two variables lie on a straight line.

        r = cov(x, y) / (sd x · sd y)

    It runs from −1 to 1. It misses curved relations, and one extreme row can sway it. With
    `absolute` only its size counts, so that an item worded the other way stays with its scale.
    """

    name = "pearson"
    bounds = -1, 1
    cost = Cost(0.1, 0.5)
    is_correlation = True
    absolute: bool = False

    def check(self, table: Table) -> None:
        require_order(table, self.name)
        super().check(table)

    def similarity(self, table: Table, seed: int) -> Similarity:
        return _Linear(table, self.absolute)


class _RankCorrelated(Correlated):
    def values(self) -> Floats:
        return rank_correlations(self.table.columns, self.table.weights, absolute=self.absolute)


@dataclass(frozen=True)
class Spearman(Pearson):
    """The correlation of ranks: whether one variable rises with the other.

    It is Pearson's r once each value is replaced by its rank, with tied values sharing their mean
    rank. Skew and extreme rows do not sway it. With `absolute` only its size counts.
    Spearman (1904).
    """

    name = "spearman"
    cost = Cost(0.2, 3)

    def similarity(self, table: Table, seed: int) -> Similarity:
        return _RankCorrelated(table, self.absolute)
