"""Dunn's index, which rests on the two extreme pairs of rows."""

import math
from dataclasses import dataclass

import numpy as np

from partita.core.data.patterns import distinct_rows
from partita.core.data.table import Column, Table
from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.kernels import kernel
from partita.core.numerics.parallel import checkpoint
from partita.core.plugins.index import Index, Score
from partita.plugins.indices.classes.scatter import TOO_FEW_CLASSES

MOST_COMPARISONS = 2e10
"""Pairs of distinct rows × columns."""
_ROWS_IN_SLICE = 512


@dataclass(frozen=True)
class Dunn(Index):
    """Dunn's index: the narrowest gap between two classes over the width of the widest class.

        min d(i, j) across classes / max d(i, j) within a class

    d is the silhouette's distance between respondents i and j: the share of mismatches among
    the items that both answered, a numeric column counting by its difference over its range.
    Two pairs of rows decide it, so one outlier can, and with categories or missing answers it
    is often 0 or the same for every k. Dunn (1974).
    """

    name = "dunn"
    better = "higher"
    by_default = False

    def of_partition(self, table: Table, labels: Ints) -> Score:
        if labels.min() == labels.max():
            return TOO_FEW_CLASSES
        classes = Column(name="", kind="count", values=labels)
        rows = distinct_rows([classes, *table.columns], table.rows)[0]
        if len(rows) ** 2 / 2 * len(table.columns) > MOST_COMPARISONS:
            return Score(why_undefined=f"{len(rows):,} distinct rows make too many pairs.")
        values = np.array([_positions(column)[rows] for column in table.columns])
        labels, extremes = labels[rows].astype(np.int64), np.array([math.inf, 0.0])
        for first in range(0, len(rows), _ROWS_IN_SLICE):
            checkpoint()
            _extremes(values, labels, first, min(len(rows), first + _ROWS_IN_SLICE), extremes)
        gap, width = extremes
        if not width or math.isinf(gap):
            return Score(why_undefined="No two rows of a class differ, or none can be compared.")
        return Score(gap / width)


def _positions(column: Column) -> Floats:
    """Numbers whose differences, cut off at 1, are the distances. NaN where missing."""
    answered = column.answered()
    span = 1 if column.is_categorical or not answered.any() else np.ptp(column.values[answered])
    return np.where(answered, column.values / (span or 1), np.nan)


@kernel
def _extremes(values: Floats, labels: Ints, first: int, end: int, extremes: Floats) -> None:
    """Over the pairs of rows first…end with earlier ones. `values` is (columns, rows)."""
    totals, shared = np.empty(end), np.empty(end)
    for row in range(first, end):
        totals.fill(0.0)
        shared.fill(0.0)
        for j in range(len(values)):
            column, own = values[j], values[j, row]
            for other in range(row):
                difference = abs(column[other] - own)
                is_known = difference == difference
                totals[other] += min(difference, 1.0) if is_known else 0.0
                shared[other] += 1.0 if is_known else 0.0
        gap, width = extremes[0], extremes[1]
        for other in range(row):
            if shared[other] and labels[other] == labels[row]:
                width = max(width, totals[other] / shared[other])
            elif shared[other]:
                gap = min(gap, totals[other] / shared[other])
        extremes[0], extremes[1] = gap, width
