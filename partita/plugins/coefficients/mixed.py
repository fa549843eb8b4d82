"""The share of variance that two variables of any types have in common (as in ClustOfVar)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from partita.core.data.table import Table
from partita.core.messages import option
from partita.core.numerics.arrays import Bools, Floats, Ints
from partita.core.numerics.kernels import kernel
from partita.core.numerics.parallel import parallel_map
from partita.core.reading.contents import is_unordered
from partita.core.trees.similarity.coefficient import Coefficient, Cost
from partita.core.trees.similarity.directions import directions_of_columns
from partita.core.trees.similarity.matrix import Similarity
from partita.core.trees.similarity.pairs import condensed, pair_positions, ratio
from partita.core.trees.similarity.products import SharedSums, correlation_of_sums, scatter
from partita.plugins.coefficients.checks import MOST_CATEGORIES, limit_categories
from partita.plugins.coefficients.crosstabs import over_crosstabs
from partita.plugins.coefficients.largest_root import Span, standard_score


@dataclass(frozen=True)
class Mixed(Coefficient):
    """The share of variance that two variables of any types have in common.

        two numbers          r², the squared correlation
        number and category  η², the share of the number's variance that lies between categories
        two categories       the largest r² that any scoring of their categories can give

    It runs from 0 to 1 and has no sign. It is the default when a column has unordered categories.
    Chavent and others (2012).
    """

    name = "mixed"
    bounds = 0, 1
    cost = Cost(1.5, 2, 800)

    def check(self, table: Table) -> None:
        unordered = filter(is_unordered, table.columns)
        limit_categories(
            unordered, self.name, MOST_CATEGORIES, f"If it names the rows use {option('id')}"
        )
        super().check(table)

    def similarity(self, table: Table, seed: int) -> Similarity:
        return _SharedVariance(table)


class _SharedVariance(Similarity):
    def values(self) -> Floats:
        return np.asarray(self._scores()[0])

    @property
    def z(self) -> Floats:
        return np.array(self._scores()[1])

    def common_z(self) -> Floats:
        # The z of a squared correlation grows as n, not as its root.
        return ratio(self._scores()[1], self.coverage())

    def directions(self, members: Sequence[int] | Ints) -> Ints:
        return directions_of_columns([self.table.columns[at] for at in members], self.table.weights)

    def _scores(self) -> Floats:
        return self.once("scores", lambda: _all_pairs(self.table))


def _all_pairs(table: Table) -> Floats:
    """Compute s and z of all pairs, condensed."""
    p, weights = len(table.columns), table.weights
    is_factor = np.array([is_unordered(column) for column in table.columns])
    factors, numeric = np.flatnonzero(is_factor), np.flatnonzero(~is_factor)
    values = table.numbers().T
    sums = SharedSums(values, np.isnan(values), weights)
    # Pairs with a factor are overwritten below.
    scores = condensed(p, lambda rows, columns: _squared_correlations(sums, rows, columns), 2)

    def with_numeric(factor: int) -> None:
        column = table.columns[factor]
        groups = np.zeros((2, len(column.categories), len(numeric)))
        powers = np.zeros((3, len(numeric)))
        codes = column.values.astype(np.int64)
        _group_sums(codes, weights, sums.values, sums.gaps, numeric, groups, powers)
        scores[:, pair_positions(p, np.array(factor), numeric)] = _ratios(groups, powers)

    if len(numeric):
        parallel_map(with_numeric, factors.tolist())
    if len(factors) > 1:
        first, second = (factors[side] for side in np.triu_indices(len(factors), 1))
        among = over_crosstabs([table.columns[at] for at in factors], weights, _canonical)
        scores[:, pair_positions(p, first, second)] = among
    return scores


def _squared_correlations(sums: SharedSums, rows: slice, columns: slice) -> Floats:
    n = sums.count(rows, columns)
    x, y = zip(*(sums.power(k, rows, columns) for k in (1, 2, 3, 4)), strict=True)
    r = correlation_of_sums(n, x[0], y[0], x[1], y[1], sums.product(rows, columns))
    s = np.minimum(r * r, 1)
    return np.array([s, standard_score(s, n, _numeric_span(n, x), _numeric_span(n, y))])


def _ratios(groups: Floats, powers: Floats) -> tuple[Floats, Floats]:
    """The correlation ratios of one factor, from each group's weight and sum."""
    counts, totals = groups
    n, total = counts.sum(axis=0), totals.sum(axis=0)
    between = (counts * (ratio(totals, counts) - ratio(total, n)) ** 2).sum(axis=0)
    s = ratio(n * between, scatter(n, total, powers[0])).clip(0, 1)
    return s, standard_score(s, n, _factor_span(counts), _numeric_span(n, (total, *powers)))


def _canonical(tables: Floats) -> tuple[Floats, Floats]:
    x, y = tables.sum(axis=1), tables.sum(axis=0)
    n, margins = x.sum(axis=0), x[:, None] * y
    residuals = ratio(tables - ratio(margins, n), np.sqrt(margins)).transpose(2, 0, 1)
    s = np.linalg.eigvalsh(residuals @ residuals.swapaxes(1, 2))[:, -1].clip(0, 1)
    return s, standard_score(s, n, _factor_span(x), _factor_span(y))


def _numeric_span(n: Floats, powers: Sequence[Floats]) -> Span:
    total, squares, cubes, fourths = powers
    mean, spread = ratio(total, n), scatter(n, total, squares)
    central = fourths - mean * (4 * cubes - mean * (6 * squares - 3 * mean * total))
    return Span(np.sign(spread), ratio(central * n * n, spread * spread))


def _factor_span(counts: Floats) -> Span:
    diagonal = ratio(1.0, counts) - ratio(1.0, counts.sum(axis=0))
    return Span(np.maximum((counts > 0).sum(axis=0) - 1.0, 0), (counts * diagonal**2).sum(axis=0))


@kernel
def _group_sums(
    codes: Ints,
    weights: Floats,
    values: Floats,
    gaps: Bools,
    numeric: Ints,
    groups: Floats,
    powers: Floats,
) -> None:
    """For each numeric variable: Σw and Σwx in each group, and Σwx², Σwx³, Σwx⁴ over all groups."""
    for at in range(len(numeric)):
        x, absent = values[numeric[at]], gaps[numeric[at]]
        squares = cubes = fourths = 0.0
        for row in range(len(codes)):
            if codes[row] >= 0 and not absent[row]:
                term = weights[row] * x[row]
                groups[0, codes[row], at] += weights[row]
                groups[1, codes[row], at] += term
                squares += term * x[row]
                cubes += term * x[row] * x[row]
                fourths += term * x[row] * x[row] * x[row]
        powers[0, at], powers[1, at], powers[2, at] = squares, cubes, fourths
