"""Null moments by permutation, for a coefficient that only has `pair` or `matrix`.

The null distribution depends on each variable's values, not on their order. So every shuffle
starts from the sorted values, and no result depends on the order of rows or columns.
"""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import ClassVar, Protocol

import numpy as np

from partita.core.data.table import Column, Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.memo import Memo
from partita.core.numerics.parallel import checkpoint
from partita.core.trees.similarity.control_variates import Scores, controlled_moments
from partita.core.trees.similarity.directions import directions_of_columns
from partita.core.trees.similarity.matrix import Similarity
from partita.core.trees.similarity.pairs import answered, condensed, pair_at, pair_count, ratio
from partita.core.trees.similarity.shuffled_tables import table_moments

MOST_REPEATED_CELLS = 200_000_000
_MOST_ROWS_ENUMERATED = 6
_MOST_POSITIONS_KEPT = 10_000_000
_ROUNDING = 1e-12
_MIRROR_SLACK = 1e-6

# Tables with permuted columns have the margins of the original, and so its null moments.
_by_margins = Memo()


class Formulas(Protocol):
    """The members of a `Coefficient` from which its permutation distribution is found."""

    name: ClassVar[str]
    permutations: ClassVar[int]

    @classmethod
    def writes(cls, *methods: str) -> bool: ...
    def __hash__(self) -> int: ...
    def pair(self, x: Floats, y: Floats) -> float: ...
    def matrix(self, table: Table) -> Floats: ...
    def null_moments(self, x: Floats, y: Floats) -> tuple[float, float]: ...
    def null_matrices(self, table: Table) -> tuple[Floats, Floats]: ...


def check_repeatable(table: Table, coefficient: Formulas) -> None:
    """Refuse weights that cannot be turned into repeated rows, and a class with no formula."""
    who = f"Coefficient {coefficient.name!r}"
    if not coefficient.writes("pair", "matrix"):
        raise InputError(f"{who} has no formula. Give it pair(self, x, y) or matrix(self, table).")
    if (table.weights % 1).any():
        raise InputError(
            f"{who} sees weights only as repeated rows, so they must be whole numbers. Drop "
            f"{option('survey_weight')}, or choose a built-in coefficient."
        )
    if table.n > table.rows and table.n * len(table.columns) > MOST_REPEATED_CELLS:
        raise InputError(
            f"{who} sees weights only as repeated rows, and {table.n:,} rows would pass the "
            f"limit of {MOST_REPEATED_CELLS:,} cells. Choose a built-in coefficient."
        )


class Permuted(Similarity):
    """A similarity whose z is from the coefficient's own null moments, or else from shuffles."""

    def __init__(self, table: Table, coefficient: Formulas, seed: int) -> None:
        check_repeatable(table, coefficient)
        super().__init__(table.unfolded())
        self._coefficient, self._seed = coefficient, seed
        self._present, self._by_column = answered(self.table), Memo()
        self._at_once = coefficient.writes("matrix") and bool(self._present.all())

    def values(self) -> Floats:
        if self._at_once:
            values = self._condense(self._coefficient.matrix(self.table), self.p)
        else:
            values = np.array([self._value(x, y) for x, y in self._pairs()])
        return self._finite(values, "its value")

    def common_z(self) -> Floats:
        return ratio(self.once("z", self._standardised), np.sqrt(self.coverage()))

    def directions(self, members: Sequence[int] | Ints) -> Ints:
        """Find the reversed variables, if the coefficient ignores signs.

        It does if it finds a variable as like its mirror as like itself.
        """
        columns = [self.table.columns[at] for at in members]
        x = columns[0].take(columns[0].answered())
        mirrored, plain = (self._value(x, y) for y in (_mirror(x), x))
        if np.isclose(mirrored, plain, rtol=_MIRROR_SLACK):
            return directions_of_columns(columns, self.table.weights)
        return super().directions(members)

    def _standardised(self) -> Floats:
        s, writes = self.s, self._coefficient.writes
        if self._at_once and (writes("null_matrices") or not writes("null_moments")):
            mean, variance = self._moments_of_table()
        else:
            mean, variance = np.array([self._moments_of_pair(x, y) for x, y in self._pairs()]).T
        self._finite(mean + variance, "its mean or variance over reordered rows")
        sd = np.sqrt(np.maximum(variance, 0))
        return ratio(s - mean, np.where(sd > _ROUNDING * np.abs(mean), sd, 0))

    def _pairs(self) -> Iterator[tuple[Column, Column]]:
        """Each pair on its shared rows, in the order of the names."""
        for first, second in itertools.combinations(range(self.p), 2):
            checkpoint()
            both = self._present[first] & self._present[second]
            x, y = (self.table.columns[at].take(both) for at in (first, second))
            yield (x, y) if x.name <= y.name else (y, x)

    def _value(self, x: Column, y: Column) -> float:
        return next(self._measured(x, y, [np.arange(len(y.values))]))

    def _measured(self, x: Column, y: Column, orders: Iterable[Ints]) -> Iterator[float]:
        """The coefficient for each order of y. A plugin may overwrite what it is given."""
        coefficient = self._coefficient
        if not len(x.values):
            return (0.0 for _ in orders)
        if not coefficient.writes("pair"):
            tables = (_table_of(x, y.take(order)) for order in orders)
            return (self._condense(coefficient.matrix(table), 2).item() for table in tables)
        pair, first, second = coefficient.pair, x.numbers(), y.numbers()
        return (float(pair(first.copy(), second[order])) for order in orders)

    def _moments_of_pair(self, x: Column, y: Column) -> tuple[float, float]:
        coefficient = self._coefficient
        if len(x.values) < 2:
            return 0.0, 0.0
        if coefficient.writes("null_moments"):
            return coefficient.null_moments(x.numbers(), y.numbers())
        if coefficient.writes("null_matrices"):
            mean, variance = coefficient.null_matrices(_table_of(x, y))
            return self._condense(mean, 2).item(), self._condense(variance, 2).item()
        x, y = _sorted(x), _sorted(y)

        digests, n = (_digest(x), _digest(y)), len(x.values)

        def shuffled() -> tuple[float, float]:
            if n <= _MOST_ROWS_ENUMERATED:
                every = np.array(list(itertools.permutations(range(n))))
                null = np.array(list(self._measured(x, y, every)))
                return null.mean(), null.var()
            orders, again = itertools.tee(self._orders(n))
            shuffles = zip(again, self._measured(x, y, orders), strict=True)
            first, second = map(self._scores, (x, y), digests)
            return controlled_moments(first, second, shuffles, coefficient.permutations)

        key = (coefficient, self._seed, *digests)
        return _by_margins.get("pairs", key, shuffled, keep=20_000)

    def _scores(self, column: Column, digest: tuple[object, ...]) -> Scores:
        keep = max(2, _MOST_POSITIONS_KEPT // (8 * self.table.rows))
        return self._by_column.get("scores", digest, lambda: Scores.of(column.numbers()), keep=keep)

    def _orders(self, n: int) -> Iterator[Ints]:
        """Permutations of n rows, the same for every pair so that noise hardly changes ranks."""
        rows = self.table.rows
        is_kept = rows * self._coefficient.permutations <= _MOST_POSITIONS_KEPT
        orders = (
            self.once("orders", lambda: list(self._shuffles())) if is_kept else self._shuffles()
        )
        return (order if n == rows else order[order < n] for order in orders)

    def _shuffles(self) -> Iterator[Ints]:
        rng = np.random.default_rng(self._seed)
        for _ in range(self._coefficient.permutations):
            checkpoint()
            yield rng.permutation(self.table.rows)

    def _moments_of_table(self) -> tuple[Floats, Floats]:
        coefficient = self._coefficient
        if coefficient.writes("null_matrices"):
            mean, variance = coefficient.null_matrices(self.table)
            return self._condense(mean, self.p), self._condense(variance, self.p)

        def matrix(*columns: Column) -> Floats:
            return self._condense(coefficient.matrix(_table_of(*columns)), self.p)

        columns = [_sorted(column) for column in self.table.columns]
        return table_moments(columns, matrix, self._seed, coefficient.permutations)

    def _condense(self, given: Floats, p: int) -> Floats:
        matrix = np.asarray(given, np.float64)
        if matrix.shape == (p, p):
            return condensed(p, lambda rows, cols: (matrix[rows, cols] + matrix.T[rows, cols]) / 2)
        if matrix.shape in ((), (pair_count(p),)):
            return np.broadcast_to(matrix, pair_count(p)).copy()
        raise InputError(
            f"Coefficient {self._coefficient.name!r} returned the shape {matrix.shape} for {p} "
            f"columns. It must return ({p}, {p}), or the {pair_count(p)} pairs in a vector."
        )

    def _finite(self, values: Floats, what: str) -> Floats:
        for position in np.flatnonzero(~np.isfinite(values))[:1]:
            first, second = (self.names[at] for at in pair_at(self.p, int(position)))
            raise InputError(
                f"Coefficient {self._coefficient.name!r} gave {values[position]} as {what} for "
                f"columns {first!r} and {second!r}. Make it return a number for such columns, or "
                f"leave one out with {option('exclude')}."
            )
        return values


def _table_of(*columns: Column) -> Table:
    return Table(columns=columns, weights=np.ones(len(columns[0].values)))


def _mirror(x: Column) -> Column:
    """Reverse a column. Its scores turn with the answers, since a scale may have a gap."""
    top = len(x.categories) - 1 if x.is_categorical else x.values.max() + x.values.min()
    scores = tuple(x.scores[0] + x.scores[-1] - score for score in reversed(x.scores))
    return replace(x, values=top - x.values, scores=scores)


def _sorted(column: Column) -> Column:
    return replace(column, values=np.sort(column.values) + 0)  # −0.0 becomes 0.0


def _digest(column: Column) -> tuple[object, ...]:
    values = hashlib.blake2b(column.values.tobytes(), digest_size=16).digest()
    return values, column.values.dtype.str, column.kind, column.categories, column.scores
