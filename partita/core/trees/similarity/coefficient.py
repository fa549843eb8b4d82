"""The contract of a coefficient: how alike two variables are."""

from __future__ import annotations

from typing import ClassVar, NamedTuple

from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats
from partita.core.plugins.base import Plugin
from partita.core.trees.similarity.correlations import Correlations, item_correlations
from partita.core.trees.similarity.matrix import Similarity
from partita.core.trees.similarity.pairs import answered, check_shared_rows, pair_count
from partita.core.trees.similarity.permutation import Permuted, check_repeatable


class Cost(NamedTuple):
    """The time of one core for one pair, in nanoseconds."""

    per_row: float
    per_row_with_gaps: float
    fixed: float = 20


_MOST_PAIRS_KEPT = 50_000_000
_CALL_IN_PYTHON = Cost(10, 10, 10_000)
_MATRIX_IN_NUMPY = Cost(1, 1)


class Coefficient(Plugin):
    """A plugin that says how alike two variables are: larger means more alike.

    Write `pair`, or `matrix` to vectorise. Neither ever sees a missing value or a weight: rows
    are dropped pair by pair, and repeated by their frequencies. The link comes from permuting
    the rows, unless you also write `null_moments` or `null_matrices`.

    To handle missing values, weights and the link yourself, write `similarity` instead.
    """

    kind = "coefficient"
    permutations: ClassVar[int] = 400
    """The most orders of the rows that estimate the null moments. Most need far fewer."""
    cost: ClassVar[Cost | None] = None
    """What a coefficient with its own `similarity` takes, to within a factor of 3."""
    is_correlation: ClassVar[bool] = False
    """Whether its trees are tested against one factor."""
    is_pairwise: ClassVar[bool] = True
    """Whether a pair's value depends on those two variables alone."""

    def pair(self, x: Floats, y: Floats) -> float:
        """The coefficient of two variables, from the rows where both are present."""
        raise NotImplementedError

    def matrix(self, table: Table) -> Floats:
        """The coefficient of all pairs of the table's columns, square or condensed."""
        raise NotImplementedError

    def null_moments(self, x: Floats, y: Floats) -> tuple[float, float]:
        """The mean and variance of `pair` over all orders of y."""
        raise NotImplementedError

    def null_matrices(self, table: Table) -> tuple[Floats, Floats]:
        """The means and variances of `matrix` over all orders of each column."""
        raise NotImplementedError

    def similarity(self, table: Table, seed: int) -> Similarity:
        """Build the values and links on a table. Callers use `similarity_of`."""
        return Permuted(table, self, seed)

    def correlations(self, table: Table) -> Correlations | None:
        """What indices such as `modularity` judge its trees by: Pearson's r, as a rule."""
        return item_correlations(table)

    def check(self, table: Table) -> None:
        """Raise InputError if the table does not suit. Called before anything is stored."""
        check_shared_rows(table)
        if not self.writes("similarity"):
            check_repeatable(table, self)

    def rough_seconds(self, table: Table) -> float:
        """Estimate the time of s and z from sizes alone, to set the number of null tables."""
        p, gaps = len(table.columns), not answered(table).all()
        cost, rows, passes = self.cost, table.rows, 1
        if cost is None:
            cost = _MATRIX_IN_NUMPY if self.writes("matrix") and not gaps else _CALL_IN_PYTHON
            exact = self.writes("null_moments", "null_matrices", "similarity")
            rows, passes = table.n, 2 if exact else self.permutations
        pair = cost.fixed + rows * (cost.per_row_with_gaps if gaps else cost.per_row)
        return passes * (3e-4 + 1e-8 * rows * p + 1e-9 * pair * pair_count(p))


def similarity_of(table: Table, coefficient: Coefficient, *, seed: int = 0) -> Similarity:
    """The similarity that all runs on this table share. It does not call `coefficient.check`."""
    return table.shared.get(
        "similarity",
        (coefficient, seed),
        lambda: coefficient.similarity(table, seed),
        keep=3 if pair_count(len(table.columns)) * 3 < _MOST_PAIRS_KEPT else 1,
    )
