"""Measurements with a heap on one value, taken as ordered answers.

No smooth rival has such a heap, so a narrow class on it would beat them all.
"""

from dataclasses import replace

import numpy as np

from partita.core.data.table import MISSING, Column, Table
from partita.core.numerics.arrays import Floats

_HEAP = 0.2
"""The share of the answers on one value."""
_FEWEST_TIED = 10
_MOST_RANGES = 12


def heaped_columns(table: Table) -> list[str]:
    found = []
    for column in (each for each in table.columns if each.kind == "continuous"):
        counts = _tally(column, table.weights)[1]
        if len(counts) > 1 and counts.max() >= max(_HEAP * counts.sum(), _FEWEST_TIED):
            found.append(column.name)
    return found


def as_ordered(table: Table, names: list[str]) -> Table:
    """Those columns in ranges of about equal size, which never part equal values."""
    columns = (_ranges(c, table.weights) if c.name in names else c for c in table.columns)
    return replace(table, columns=tuple(columns))


def _tally(column: Column, weights: Floats) -> tuple[Floats, Floats]:
    distinct, at = np.unique(column.values[column.answered()], return_inverse=True)
    return distinct, np.bincount(at, weights[column.answered()]).astype(np.float64)


def _ranges(column: Column, weights: Floats) -> Column:
    distinct, counts = _tally(column, weights)
    ranks = (counts.cumsum() - counts / 2) / counts.sum()
    lowest = distinct[np.diff((ranks * _MOST_RANGES).astype(np.intp), prepend=-1) > 0]
    codes = np.searchsorted(lowest, column.values, "right") - 1
    return replace(
        column,
        kind="ordinal",
        categories=tuple(map(str, lowest)),
        scores=tuple(lowest.tolist()),
        values=np.where(column.answered(), codes, MISSING),
    )
