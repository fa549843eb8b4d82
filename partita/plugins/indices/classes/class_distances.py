"""Each row's mean Gower distance to each class, without a distance between any two rows.

The distance is a sum over columns, so a row's total distance to a class needs only the class's
count of each value. With missing answers each term is divided by the number of columns that
both rows answered, so counts are kept apart by pattern of missingness.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from partita.core.arrays import Bools, Floats, Ints
from partita.core.classes.patterns import distinct_rows
from partita.core.kernels import kernel
from partita.core.parallel import checkpoint
from partita.core.table import MISSING, Column, Table

_ADDITIONS_IN_SLICE = 100_000_000


@dataclass(frozen=True)
class _Coding:
    """Every value of every column as one *slot*."""

    slots: NDArray[np.int32]
    """(rows, columns), or MISSING."""
    first_slot: Ints
    positions: Floats
    """Of a numeric column's sorted values, from 0 to 1. NaN for categories."""
    pattern_of_row: Ints
    answered: Bools
    """(patterns of missingness, columns)."""
    rows_by_pattern: Ints

    @classmethod
    def of(cls, table: Table) -> "_Coding":
        codes, positions = zip(*map(_ranked, table.columns), strict=True)
        first_slot = np.cumsum([0, *map(len, positions)])
        slots = np.empty((table.rows, len(codes)), np.int32)
        gaps = []
        for j, column_codes in enumerate(codes):
            is_missing = column_codes == MISSING
            slots[:, j] = column_codes + np.int32(first_slot[j])
            if is_missing.any():
                slots[is_missing, j] = MISSING
                marks = -is_missing.astype(np.int8)
                gaps.append(Column(name="", kind="nominal", categories=("",), values=marks))
        example, pattern = distinct_rows(gaps, table.rows)
        by_pattern = np.argsort(pattern, kind="stable")
        answered = slots[example] != MISSING
        return cls(slots, first_slot, np.concatenate(positions), pattern, answered, by_pattern)


def _ranked(column: Column) -> tuple[Ints, Floats]:
    if column.is_categorical:
        return column.values, np.full(len(column.categories), np.nan)
    answered, codes = column.answered(), np.full(len(column.values), MISSING)
    found, codes[answered] = np.unique(column.values[answered], return_inverse=True)
    return codes, (found - found[:1]) / (np.ptp(found) if len(found) > 1 else 1)


class ClassDistances:
    def __init__(self, table: Table, labels: Ints, k: int) -> None:
        self.labels = labels.astype(np.int64)
        self._coding = coding = table.shared.get("slots", None, lambda: _Coding.of(table))
        # A frequency stands for so many respondents, of whom the row's own is only one.
        is_survey = table.weighting == "survey"
        self._own_weight = table.weights if is_survey else np.ones(table.rows)
        self.missingness_patterns, slots = len(coding.answered), len(coding.positions)
        sizes = np.bincount(coding.pattern_of_row)
        room = int(np.minimum(sizes * coding.answered.sum(axis=1), slots * k).sum())
        self._places, self._counts = np.empty(room, np.int32), np.empty(room)
        self._ends = np.zeros(self.missingness_patterns + 1, np.int64)
        self._class_sizes = np.zeros((self.missingness_patterns, k))
        _count(
            *(coding.slots, coding.rows_by_pattern, sizes, self.labels, table.weights),
            *(np.zeros(slots * k), self._places, self._counts, self._ends, self._class_sizes),
        )
        self.cost_of_one_pattern = int(self._ends[-1]) + 4 * slots * k + coding.answered.size

    def means(self, rows: Ints) -> Floats:
        """(k, rows): mean distances to the others in each class, NaN where there are none."""
        coding, k = self._coding, self._class_sizes.shape[1]
        order = np.argsort(coding.pattern_of_row[rows], kind="stable")
        starts = np.flatnonzero(np.diff(coding.pattern_of_row[rows[order]], prepend=-1))
        means = np.empty((k, len(rows)))
        step = max(1, _ADDITIONS_IN_SLICE // self.cost_of_one_pattern)
        for part in np.split(order, starts[step::step]):
            checkpoint()
            _mean_distances(
                *(coding.slots, coding.first_slot, coding.positions, coding.pattern_of_row),
                *(coding.answered, self._places, self._counts, self._ends, self._class_sizes),
                *(self.labels, self._own_weight, rows, part, means),
                *(np.empty(len(coding.positions) * k), np.empty(k)),
            )
        return means


@kernel
def _count(
    slots: Ints,
    rows_by_pattern: Ints,
    pattern_sizes: Ints,
    labels: Ints,
    weights: Floats,
    dense: Floats,
    places: Ints,
    counts: Floats,
    ends: Ints,
    class_sizes: Floats,
) -> None:
    """For each pattern of missingness, the counts by slot and class that are not 0."""
    k, at, used = class_sizes.shape[1], 0, 0
    for pattern in range(len(pattern_sizes)):
        for _ in range(pattern_sizes[pattern]):
            row = rows_by_pattern[at]
            at += 1
            class_sizes[pattern, labels[row]] += weights[row]
            for j in range(slots.shape[1]):
                if slots[row, j] >= 0:
                    place = slots[row, j] * k + labels[row]
                    if dense[place] == 0 and weights[row] > 0:
                        places[used] = place
                        used += 1
                    dense[place] += weights[row]
        for entry in range(ends[pattern], used):
            counts[entry], dense[places[entry]] = dense[places[entry]], 0.0
        ends[pattern + 1] = used


@kernel
def _mean_distances(
    slots: Ints,
    first_slot: Ints,
    positions: Floats,
    pattern_of_row: Ints,
    answered: Bools,
    places: Ints,
    counts: Floats,
    ends: Ints,
    class_sizes: Floats,
    labels: Ints,
    own_weight: Floats,
    rows: Ints,
    order: Ints,
    means: Floats,
    totals: Floats,
    reach: Floats,
) -> None:
    """Fill `means` for the `rows` at the places in `order`, which runs pattern by pattern."""
    k, columns, pattern = len(reach), slots.shape[1], -1
    for at in order:
        row = rows[at]
        if pattern_of_row[row] != pattern:
            pattern = pattern_of_row[row]
            totals.fill(0.0)
            reach.fill(0.0)
            for other in range(len(answered)):
                shared = 0
                for j in range(columns):
                    shared += answered[pattern, j] & answered[other, j]
                if shared:
                    for c in range(k):
                        reach[c] += class_sizes[other, c]
                    share = 1 / shared
                    for entry in range(ends[other], ends[other + 1]):
                        totals[places[entry]] += counts[entry] * share
            for j in range(columns):
                for c in range(k):
                    _counts_to_distances(totals, positions, first_slot[j], first_slot[j + 1], c, k)
        for c in range(k):
            total = 0.0
            for j in range(columns):
                if slots[row, j] >= 0:
                    total += totals[slots[row, j] * k + c]
            others = reach[c] - (own_weight[row] if c == labels[row] else 0.0)
            # Rounding must not leave a trace where all distances are 0: a width is a ratio.
            mean = total / others if total > 1e-12 * others else 0.0
            means[c, at] = mean if others > 1e-9 else np.nan


@kernel
def _counts_to_distances(
    totals: Floats, positions: Floats, first: int, end: int, c: int, k: int
) -> None:
    """Replace one class's count of each value of a column by its total distance to that value."""
    count_above = sum_above = 0.0
    for slot in range(first, end):
        count_above += totals[slot * k + c]
        sum_above += totals[slot * k + c] * positions[slot]
    everyone, count_below, sum_below = count_above, 0.0, 0.0
    for slot in range(first, end):
        count, x = totals[slot * k + c], positions[slot]
        if x != x:
            totals[slot * k + c] = everyone - count
        else:
            totals[slot * k + c] = x * (count_below - count_above) + sum_above - sum_below
            count_below, sum_below = count_below + count, sum_below + count * x
            count_above, sum_above = count_above - count, sum_above - count * x
