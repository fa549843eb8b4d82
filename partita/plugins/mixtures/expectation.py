"""The pass over the rows that every built-in mixture spends its time in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.kernels import inlined, kernel
from partita.core.numerics.lanes import (
    LN_2,
    Lanes,
    add_to,
    exp2,
    exponent,
    lane_array,
    larger,
    load,
    log2,
    mantissa,
    spread,
    store,
)
from partita.plugins.mixtures.item_groups import GROUPS_AT_ONCE, MOST_ITEMS_UNSCALED, Cells

LEAST_DENSITY = 1e-100
"""Of the sum over the classes. It keeps a structure's products clear of subnormal numbers."""


class Rows(NamedTuple):
    """Within class c, ln p(row) = Σ ln probability[answer, c] + Σ feature × coefficient[f, c]."""

    cells: NDArray[np.uint32]
    members: NDArray[np.uint32]
    features: Floats
    weights: Floats
    blocks_unscaled: int
    """After this many blocks of groups, a product's exponent is set aside. 0: no need to."""


class Sums(NamedTuple):
    """Arrays of (…, k, lanes) that one thread works in."""

    probabilities: Floats
    """In: row 0 holds the shares, and the rest each category's probability."""
    coefficients: Floats
    """In: by feature."""
    counts: Floats
    """Out: expected counts by category. Row 0 holds the class sizes."""
    moments: Floats
    """Out: by feature, its expected total in each class."""
    loglik: Floats
    """Out."""
    by_cell: Floats
    cell_counts: Floats
    scratch: Floats
    """By class: a row's products; their powers of 2; the sizes so far."""


def weighted_rows(
    cells: Cells, features: Floats, weights: Floats, items: int, in_order: bool = False
) -> Rows:
    """Unless they stay `in_order`, rows of weight 0 go, and the rest are sorted by weight: equal
    ones share one logarithm."""
    order: slice | Ints = slice(None)
    if not in_order:
        order = np.argsort(weights, kind="stable")[np.count_nonzero(weights == 0) :]
    in_block = GROUPS_AT_ONCE * cells.members.shape[1]
    is_long = items > MOST_ITEMS_UNSCALED
    blocks = MOST_ITEMS_UNSCALED // in_block if is_long else 0
    return Rows(cells.of_row[order], cells.members, features[order], weights[order], blocks)


def sums_for(rows: Rows, categories: int, k: int) -> Sums:
    features, cells = rows.features.shape[1], len(rows.members)
    probabilities = lane_array(1 + categories, k)
    probabilities[0] = 1
    return Sums(
        probabilities=probabilities,
        coefficients=lane_array(features, k),
        counts=lane_array(1 + categories, k),
        moments=lane_array(features, k),
        loglik=lane_array(),
        by_cell=lane_array(cells, k),
        cell_counts=lane_array(cells, k),
        scratch=lane_array(3, k),
    )


@kernel
def expect(rows: Rows, sums: Sums) -> None:
    """The log-likelihood and the expected counts, in one pass that keeps no posteriors.

    Time O(rows × (groups + features) × k).
    """
    weights, zero, one = rows.weights, spread(0.0), spread(1.0)
    _tabulate(rows, sums)
    _clear(sums)
    total, run_product, run_power = zero, one, zero
    for row in range(len(weights)):
        likelihood, power = _multiply(rows, sums, row)
        weight = spread(weights[row])
        run_product *= likelihood
        run_power += power + exponent(run_product)
        run_product = mantissa(run_product)
        if row + 1 == len(weights) or weights[row + 1] != weights[row]:
            total += weight * (log2(run_product) + run_power)
            run_product, run_power = one, zero
        _count(rows, sums, row, sums.scratch, np.int64(0), weight / likelihood)
    _untabulate(rows, sums)
    store(sums.loglik, 0, total * spread(LN_2))


@kernel
def densities(rows: Rows, sums: Sums, first: int, end: int, out: Floats) -> Lanes:
    """The first half of `expect`, as `FamilyKernel.densities` describes it."""
    k, total = sums.probabilities.shape[1], spread(0.0)
    if first == 0:
        _tabulate(rows, sums)
    for row in range(first, end):
        likelihood, power = _multiply(rows, sums, row)
        total += spread(rows.weights[row]) * (power + exponent(likelihood))
        scale = mantissa(likelihood) / likelihood
        for c in range(k):
            density = larger(load(sums.scratch, c) * scale, spread(LEAST_DENSITY))
            store(out, (row - first) * k + c, density)
    return total * spread(LN_2)


@kernel
def gather(rows: Rows, sums: Sums, first: int, end: int, expected: Floats) -> None:
    """The second half of `expect`, as `FamilyKernel.gather` describes it."""
    k = sums.probabilities.shape[1]
    if first == 0:
        _clear(sums)
    for row in range(first, end):
        _count(rows, sums, row, expected, (row - first) * k, spread(1.0))
    if end == len(rows.weights):
        _untabulate(rows, sums)


@inlined
def _tabulate(rows: Rows, sums: Sums) -> None:
    """Each cell's probability in each class."""
    members, k = rows.members, sums.probabilities.shape[1]
    for cell in range(len(members)):
        for c in range(k):
            product = spread(1.0)
            for place in range(members.shape[1]):
                if members[cell, place]:
                    product *= load(sums.probabilities, members[cell, place] * k + c)
            store(sums.by_cell, cell * k + c, product)


@inlined
def _clear(sums: Sums) -> None:
    k = sums.probabilities.shape[1]
    for totals in (sums.cell_counts, sums.counts, sums.moments):
        for at in range(len(totals) * k):
            store(totals, at, spread(0.0))
    for c in range(k):
        store(sums.scratch, 2 * k + c, spread(0.0))


@inlined
def _multiply(rows: Rows, sums: Sums, row: int) -> tuple[Lanes, Lanes]:
    """Put the row's prior × density by class at the start of `scratch`, over a power of 2.
    Returns their sum, and that power.

    Probabilities are multiplied, not added as logarithms. Where a product could underflow, or
    there are features, each class carries its own power of 2 until the end.
    """
    cells, features, by_cell, scratch = rows.cells, rows.features, sums.by_cell, sums.scratch
    k, groups, width = sums.probabilities.shape[1], cells.shape[1], features.shape[1]
    zero, powers, is_scaled = spread(0.0), k, rows.blocks_unscaled > 0 or width > 0
    for c in range(k):
        store(scratch, c, load(sums.probabilities, c))
    if is_scaled:
        for c in range(k):
            power = zero
            for f in range(width):
                power += spread(features[row, f]) * load(sums.coefficients, f * k + c)
            store(scratch, powers + c, power * spread(1 / LN_2))

    likelihood, until_scaling = zero, rows.blocks_unscaled
    for g in range(0, groups, GROUPS_AT_ONCE):
        a, b = cells[row, g] * k, cells[row, g + 1] * k
        d, e = cells[row, g + 2] * k, cells[row, g + 3] * k
        likelihood = zero
        for c in range(k):
            left = load(by_cell, a + c) * load(by_cell, b + c)
            right = load(by_cell, d + c) * load(by_cell, e + c)
            product = left * right * load(scratch, c)
            store(scratch, c, product)
            likelihood += product
        until_scaling -= 1
        if is_scaled and (until_scaling == 0 or g + GROUPS_AT_ONCE == groups):
            until_scaling = rows.blocks_unscaled
            for c in range(k):
                product = load(scratch, c)
                store(scratch, c, mantissa(product))
                add_to(scratch, powers + c, exponent(product))
    if not is_scaled:
        return likelihood, zero

    highest, likelihood = load(scratch, powers), zero
    for c in range(k):
        highest = larger(highest, load(scratch, powers + c))
    for c in range(k):
        product = load(scratch, c) * exp2(load(scratch, powers + c) - highest)
        store(scratch, c, product)
        likelihood += product
    return likelihood, highest


@inlined
def _count(rows: Rows, sums: Sums, row: int, source: Floats, at: np.int64, scale: Lanes) -> None:
    """Count the row in each class as often as `scale` times the k values from `at` in `source`."""
    cells, features, cell_counts = rows.cells, rows.features, sums.cell_counts
    k, width = sums.probabilities.shape[1], features.shape[1]
    for g in range(0, cells.shape[1], GROUPS_AT_ONCE):
        a, b = cells[row, g] * k, cells[row, g + 1] * k
        d, e = cells[row, g + 2] * k, cells[row, g + 3] * k
        for c in range(k):
            expected = load(source, at + c) * scale
            add_to(cell_counts, a + c, expected)
            add_to(cell_counts, b + c, expected)
            add_to(cell_counts, d + c, expected)
            add_to(cell_counts, e + c, expected)
    if width:
        for c in range(k):
            expected = load(source, at + c) * scale
            add_to(sums.scratch, 2 * k + c, expected)
            for f in range(width):
                add_to(sums.moments, f * k + c, spread(features[row, f]) * expected)


@inlined
def _untabulate(rows: Rows, sums: Sums) -> None:
    """The counts by category, and the class sizes, from the counts by cell."""
    members, k = rows.members, sums.probabilities.shape[1]
    for cell in range(len(members)):
        for c in range(k):
            expected = load(sums.cell_counts, cell * k + c)
            if not rows.features.shape[1]:  # every row is in one cell of each group
                add_to(sums.scratch, 2 * k + c, expected * spread(1 / rows.cells.shape[1]))
            for place in range(members.shape[1]):
                add_to(sums.counts, members[cell, place] * k + c, expected)
    for c in range(k):
        store(sums.counts, c, load(sums.scratch, 2 * k + c))
