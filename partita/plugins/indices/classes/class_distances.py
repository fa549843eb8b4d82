"""Each row's mean Gower distance to each class, without a distance between any two rows.

The distance is a sum over columns, so a row's total distance to a class needs only the class's
count of each value. With missing answers each term is divided by the number of columns that
both rows answered, so counts are kept apart by pattern of missingness.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from partita.core.data.missingness import Gaps, gaps_of
from partita.core.data.table import MISSING, Column, Table
from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.kernels import kernel
from partita.core.numerics.parallel import checkpoint

_ADDITIONS_IN_SLICE = 100_000_000


class _Coding(NamedTuple):
    """Every value of every column as one *slot*."""

    slots: NDArray[np.int32]
    """(rows, columns), or MISSING."""
    first_slot: Ints
    positions: Floats
    """Of a numeric column's sorted values, from 0 to 1. NaN for categories."""
    gaps: Gaps


class _Tally(NamedTuple):
    """For each pattern of missingness, the counts by slot and class that are not 0."""

    places: NDArray[np.int32]
    counts: Floats
    ends: Ints
    class_sizes: Floats


def _coding_of(table: Table) -> _Coding:
    codes, positions = zip(*map(_ranked, table.columns), strict=True)
    first_slot = np.cumsum([0, *map(len, positions)])
    slots = np.empty((table.rows, len(codes)), np.int32)
    for j, column_codes in enumerate(codes):
        slots[:, j] = np.where(
            column_codes == MISSING, MISSING, column_codes + np.int32(first_slot[j])
        )
    return _Coding(slots, first_slot, np.concatenate(positions), gaps_of(table.columns, table.rows))


def _ranked(column: Column) -> tuple[Ints, Floats]:
    if column.is_categorical:
        return column.values, np.full(len(column.categories), np.nan)
    answered, codes = column.answered(), np.full(len(column.values), MISSING)
    found, codes[answered] = np.unique(column.values[answered], return_inverse=True)
    return codes, (found - found[:1]) / (np.ptp(found) if len(found) > 1 else 1)


class ClassDistances:
    def __init__(self, table: Table, labels: Ints, k: int) -> None:
        self._labels = labels.astype(np.int64)
        self._coding = coding = table.shared.get("slots", None, lambda: _coding_of(table))
        # A frequency stands for so many respondents, of whom the row's own is only one.
        is_survey = table.weighting == "survey"
        self._own_weight = table.weights if is_survey else np.ones(table.rows)
        gaps, slots = coding.gaps, len(coding.positions)
        self.missingness_patterns = patterns = len(gaps.answered)
        room = int(np.minimum(np.diff(gaps.ends) * gaps.answered.sum(axis=1), slots * k).sum())
        ends, class_sizes = np.zeros(patterns + 1, np.int64), np.zeros((patterns, k))
        self._tally = _Tally(np.empty(room, np.int32), np.empty(room), ends, class_sizes)
        _count(coding, self._labels, table.weights, np.zeros(slots * k), self._tally)
        self.cost_of_one_pattern = int(ends[-1]) + 4 * slots * k + gaps.answered.size

    def means(self, rows: Ints) -> Floats:
        """(k, rows): mean distances to the others in each class, NaN where there are none."""
        coding, tally, k = self._coding, self._tally, self._tally.class_sizes.shape[1]
        order = np.argsort(coding.gaps.of_row[rows], kind="stable")
        starts = np.flatnonzero(np.diff(coding.gaps.of_row[rows[order]], prepend=-1))
        means, totals, reach = (
            np.empty((k, len(rows))),
            np.empty(len(coding.positions) * k),
            np.empty(k),
        )
        step = max(1, _ADDITIONS_IN_SLICE // self.cost_of_one_pattern)
        for part in np.split(order, starts[step::step]):
            checkpoint()
            _mean_distances(
                coding, tally, self._labels, self._own_weight, rows, part, means, totals, reach
            )
        return means


@kernel
def _count(coding: _Coding, labels: Ints, weights: Floats, dense: Floats, tally: _Tally) -> None:
    slots, gaps = coding.slots, coding.gaps
    places, counts, ends, class_sizes = tally
    k, used = class_sizes.shape[1], 0
    for pattern in range(len(class_sizes)):
        for row in gaps.rows[gaps.ends[pattern] : gaps.ends[pattern + 1]]:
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
    coding: _Coding,
    tally: _Tally,
    labels: Ints,
    own_weight: Floats,
    rows: Ints,
    order: Ints,
    means: Floats,
    totals: Floats,
    reach: Floats,
) -> None:
    """Fill `means` for the `rows` at the places in `order`, which runs pattern by pattern."""
    slots, first_slot, positions, gaps = coding
    pattern_of_row, answered = gaps.of_row, gaps.answered
    places, counts, ends, class_sizes = tally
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
