"""Condensed vectors: a value for each pair of variables, in the order (0,1), (0,2)… (1,2)…"""

from collections.abc import Callable
from math import isqrt

import numpy as np

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Bools, Floats, Ints
from partita.core.numerics.parallel import parallel_map
from partita.core.wording import counted

FEWEST_SHARED_ROWS = 3
_BLOCK = 256
_SLICE = 1 << 16


def pair_count(p: int) -> int:
    return p * (p - 1) // 2


def pair_positions(p: int, first: Ints, second: Ints) -> Ints:
    """Where those pairs lie in a condensed vector. Either variable may come first."""
    low, high = np.minimum(first, second), np.maximum(first, second)
    return np.asarray(low * (2 * p - low - 3) // 2 + high - 1)


def row_starts(leaves: int) -> Ints:
    """The pair (i, j), i < j, is item `starts[i] + j` of a condensed vector."""
    first = np.arange(leaves)
    return pair_positions(leaves, first, first + 1) - first - 1


def pair_at(p: int, position: int) -> tuple[int, int]:
    """The two variables of one position in a condensed vector."""
    later = (isqrt(8 * (pair_count(p) - position - 1) + 1) + 1) // 2
    first = p - 1 - later
    return first, position - pair_count(p) + pair_count(later + 1) + first + 1


def condensed(p: int, block: Callable[[slice, slice], Floats], *layers: int) -> Floats:
    """The upper triangle of a symmetric matrix that is never whole in memory.

    `block(rows, columns)` gives a band of it, from the diagonal to the right edge. With
    `layers`, bands and result have those leading axes too.
    """
    values = np.empty((*layers, pair_count(p)))

    def fill(start: int) -> None:
        band = block(slice(start, min(start + _BLOCK, p)), slice(start, p))
        at = pair_count(p) - pair_count(p - start)
        for row in range(band.shape[-2]):
            end = at + p - start - row - 1
            values[..., at:end] = band[..., row, row + 1 :]
            at = end

    parallel_map(fill, range(0, p - 1, _BLOCK))
    return values


def transform(values: Floats, function: Callable[[Floats], Floats]) -> Floats:
    """Apply an elementwise function in place, in slices, so that temporaries stay small."""

    def apply(start: int) -> None:
        values[start : start + _SLICE] = function(values[start : start + _SLICE])

    parallel_map(apply, range(0, len(values), _SLICE))
    return values


def ratio(numerator: Floats | float, denominator: Floats | float) -> Floats:
    """The quotient, or 0 where the denominator is not positive."""
    quotient = np.zeros(np.broadcast(numerator, denominator).shape)
    np.divide(numerator, denominator, out=quotient, where=np.greater(denominator, 0))
    return quotient


def answered(table: Table) -> Bools:
    """(variables, rows): which cells hold a value."""
    return np.array([column.answered() for column in table.columns])


def shared_rows(present: Bools, weights: Floats) -> Floats:
    """For each pair, the weight of the rows where both are present."""
    mask = present.astype(np.float64)
    return condensed(len(mask), lambda rows, columns: (mask[rows] * weights) @ mask[columns].T)


def check_shared_rows(table: Table) -> None:
    """Refuse a table in which some pair has too few rows to show any association."""
    weights = table.weights if table.weighting == "frequency" else np.ones(table.rows)
    total = weights.sum()
    if total < FEWEST_SHARED_ROWS:
        raise InputError(
            f"The table has {counted(round(total), 'row')}, and comparing variables takes at "
            f"least {FEWEST_SHARED_ROWS}. If the variables are in the rows, transpose the table."
        )
    present = answered(table)
    gaps = np.zeros(len(present))
    for at in np.flatnonzero(~present.all(axis=1)):
        gaps[at] = weights[~present[at]].sum()
    at_risk = np.flatnonzero(total - gaps - gaps.max() < FEWEST_SHARED_ROWS)
    if len(at_risk) < 2:
        return
    counts = shared_rows(present[at_risk], weights)
    if short := int((counts < FEWEST_SHARED_ROWS).sum()):
        worst = int(counts.argmin())
        pair = sorted(at_risk[list(pair_at(len(at_risk), worst))], key=lambda at: -gaps[at])
        emptier, other = (table.columns[at].name for at in pair)
        others = f" ({counted(short - 1, 'other pair')} too)" if short > 1 else ""
        raise InputError(
            f"Columns {emptier!r} and {other!r} are both present in only "
            f"{counted(round(counts[worst]), 'row')}, too few to compare them{others}. Each pair "
            f"needs {FEWEST_SHARED_ROWS}. Leave one of them out: {option('exclude', emptier)}."
        )
