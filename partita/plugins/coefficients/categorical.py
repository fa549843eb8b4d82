"""Lerman's coefficients for categories: counts of the pairs of rows on which two variables agree.

Each is Σ A(i, j) B(i, j) over pairs of rows. A and B split into orthogonal parts that
permutations do not mix, so the exact null variance is Σ |A's part|² |B's part|² / dimension.
That equals Mantel's (1967) formula, without its differences of large terms.
"""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from partita.core.data.table import Table
from partita.core.messages import option
from partita.core.numerics.arrays import Floats
from partita.core.trees.similarity.coefficient import Coefficient, Cost
from partita.core.trees.similarity.matrix import Similarity
from partita.core.trees.similarity.pairs import ratio
from partita.plugins.coefficients.checks import MOST_CATEGORIES, limit_categories, require_order
from partita.plugins.coefficients.crosstabs import over_crosstabs

_CANCELLATION = 1e-12


class _Agreements(Similarity):
    @abstractmethod
    def count(self, tables: Floats) -> Floats:
        """The pairs of rows on which the variables agree."""

    @abstractmethod
    def moments(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The count's null mean and variance, from (categories, pairs) margins."""

    def values(self) -> Floats:
        return np.asarray(self._as_if_complete()[0])

    def common_z(self) -> Floats:
        return np.array(self._as_if_complete()[1])

    @property
    def z(self) -> Floats:
        return np.asarray(self._over_pairs(None)[1])

    def distances(self) -> Floats:
        """1 − the share of all pairs of rows."""
        n = self.table.weights.sum()
        return (1 - self.s * ratio(2.0, n * (n - 1))).clip(0, 1)

    def _as_if_complete(self) -> Floats:
        return self.once("scores", lambda: self._over_pairs(self.table.weights.sum()))

    def _over_pairs(self, total: float | None) -> Floats:
        """The count and its z, with each pair's shares carried over to `total` rows if given."""

        def statistics(tables: Floats) -> tuple[Floats, Floats]:
            x, y, count = tables.sum(axis=1), tables.sum(axis=0), self.count(tables)
            mean, variance = self.moments(x, y)
            n = x.sum(axis=0)
            if total is not None and not np.allclose(n, total, rtol=_CANCELLATION):
                growth = ratio(total * (total - 1), n * (n - 1))
                count, mean = count * growth, mean * growth
                variance = self.moments(x * ratio(total, n), y * ratio(total, n))[1] * (
                    variance > 0
                )
            return count, ratio(count - mean, np.sqrt(variance))

        return over_crosstabs(self.table.columns, self.table.weights, statistics)


class _Together(_Agreements):
    def count(self, tables: Floats) -> Floats:
        return np.asarray((tables * (tables - 1)).sum(axis=(0, 1)) / 2)

    def moments(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        n = x.sum(axis=0)
        return ratio(_tied(x) * _tied(y), 2 * n * (n - 1)), _variance_of_ties(x, y) / 4


class _Concordant(_Agreements):
    def count(self, tables: Floats) -> Floats:
        before = tables[:-1, :-1].cumsum(axis=0).cumsum(axis=1)
        return np.asarray((tables[1:, 1:] * before).sum(axis=(0, 1)))

    def moments(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        # [xᵢ < xⱼ] is half of (1 − tie) plus half of the sign of the difference.
        n = x.sum(axis=0)
        mean = ratio(_untied(x) * _untied(y), 4 * n * (n - 1))
        apart = _variance_of_ties(x, y) + _variance_of_signs(x, y)
        return mean, np.maximum(apart + 2 * _covariance_of_ties_and_signs(x, y), 0) / 16


def _tied(counts: Floats) -> Floats:
    """Ordered pairs of rows in the same category."""
    return np.asarray((counts * (counts - 1)).sum(axis=0))


def _untied(counts: Floats) -> Floats:
    return np.asarray((counts * (counts.sum(axis=0) - counts)).sum(axis=0))


def _variance_of_ties(x: Floats, y: Floats) -> Floats:
    n = x.sum(axis=0)

    def parts(counts: Floats) -> tuple[Floats, Floats]:
        tied = _tied(counts)
        whole = ratio(tied * _untied(counts), n * (n - 1))
        of_rows = ratio(2 * (counts * (counts - 1 - ratio(tied, n)) ** 2).sum(axis=0), n - 2)
        return _split(whole, of_rows)

    (x_rows, x_rest), (y_rows, y_rest) = parts(x), parts(y)
    return ratio(x_rows * y_rows, n - 1) + ratio(2 * x_rest * y_rest, n * (n - 3))


def _variance_of_signs(x: Floats, y: Floats) -> Floats:
    n = x.sum(axis=0)

    def parts(counts: Floats) -> tuple[Floats, Floats]:
        return _split(_untied(counts), ratio(2 * (counts * _net_signs(counts) ** 2).sum(axis=0), n))

    (x_rows, x_rest), (y_rows, y_rest) = parts(x), parts(y)
    return ratio(x_rows * y_rows, n - 1) + ratio(2 * x_rest * y_rest, (n - 1) * (n - 2))


def _covariance_of_ties_and_signs(x: Floats, y: Floats) -> Floats:
    n = x.sum(axis=0)
    of_x, of_y = ((counts * counts * _net_signs(counts)).sum(axis=0) for counts in (x, y))
    return ratio(4 * of_x * of_y, n * (n - 1) * (n - 2))


def _net_signs(counts: Floats) -> Floats:
    """For each category, the rows below it less the rows above."""
    return np.asarray(2 * counts.cumsum(axis=0) - counts - counts.sum(axis=0))


def _split(whole: Floats, of_rows: Floats) -> tuple[Floats, Floats]:
    """The squared lengths of the part that row effects explain, and of the rest."""
    rest = whole - of_rows
    return of_rows * (whole > 0), np.where(rest > _CANCELLATION * np.abs(whole), rest, 0)


@dataclass(frozen=True)
class Nominal(Coefficient):
    """For categories with no order: the pairs of rows that both variables put together.

        s = Σ c(c − 1)/2, over the counts c of the two variables' cross-table

    The variables need not have the same categories. s is large whenever a few categories hold most
    rows, so use it on a probability scale, which allows for that. Lerman (1981).
    """

    name = "nominal"
    cost = Cost(1, 1, 300)

    def check(self, table: Table) -> None:
        limit_categories(
            table.columns, self.name, MOST_CATEGORIES, f"Use {option('coefficient', 'mixed')}"
        )
        super().check(table)

    def similarity(self, table: Table, seed: int) -> Similarity:
        return _Together(table)


@dataclass(frozen=True)
class Ordinal(Coefficient):
    """For ordered answers: the pairs of rows that both variables put in the same order.

    A pair counts if one row is strictly higher than the other on both variables. Only the order of
    the answers matters. Items with many ties score less, so use it on a probability scale, which
    allows for that. Lerman (1981).
    """

    name = "ordinal"
    cost = Cost(1, 1, 1000)

    def check(self, table: Table) -> None:
        require_order(table, self.name)
        limit_categories(
            table.columns, self.name, MOST_CATEGORIES, f"Use {option('coefficient', 'spearman')}"
        )
        super().check(table)

    def similarity(self, table: Table, seed: int) -> Similarity:
        return _Concordant(table)
