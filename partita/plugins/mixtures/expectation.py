"""The pass over the rows that every built-in mixture spends its time in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from partita.core.numerics.arrays import Floats
from partita.core.numerics.kernels import kernel
from partita.core.numerics.lanes import (
    LN_2,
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


def weighted_rows(cells: Cells, features: Floats, weights: Floats, items: int) -> Rows:
    """Rows of weight 0 go. The rest are sorted by weight: equal ones share one logarithm."""
    order = np.argsort(weights, kind="stable")[np.count_nonzero(weights == 0) :]
    in_block = GROUPS_AT_ONCE * cells.members.shape[1]
    is_long = items > MOST_ITEMS_UNSCALED
    blocks = MOST_ITEMS_UNSCALED // in_block if is_long else 0
    return Rows(cells.of_row[order], cells.members, features[order], weights[order], blocks)


def sums_for(rows: Rows, categories: int, k: int) -> Sums:
    features, cells = rows.features.shape[1], len(rows.members)
    return Sums(
        probabilities=lane_array(1 + categories, k),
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

    Probabilities are multiplied, not added as logarithms. Where a product could underflow, or
    there are features, each class carries its own power of 2 beside it.
    Time O(rows × (groups + features) × k).
    """
    cells, members, features, weights, blocks_unscaled = rows
    probabilities, coefficients, counts, moments, loglik, by_cell, cell_counts, scratch = sums
    k, groups, width = probabilities.shape[1], cells.shape[1], features.shape[1]
    zero, one = spread(0.0), spread(1.0)
    products, powers, sizes = 0, k, 2 * k  # the rows of `scratch`

    for cell in range(len(members)):
        for c in range(k):
            product = one
            for place in range(members.shape[1]):
                if members[cell, place]:
                    product *= load(probabilities, members[cell, place] * k + c)
            store(by_cell, cell * k + c, product)
            store(cell_counts, cell * k + c, zero)
    for at in range(len(counts) * k):
        store(counts, at, zero)
    for at in range(width * k):
        store(moments, at, zero)
    for c in range(k):
        store(scratch, sizes + c, zero)

    is_scaled = blocks_unscaled > 0 or width > 0
    total, run_product, run_power = zero, one, zero
    for row in range(len(weights)):
        for c in range(k):
            store(scratch, products + c, load(probabilities, c))
        if is_scaled:
            for c in range(k):
                power = zero
                for f in range(width):
                    power += spread(features[row, f]) * load(coefficients, f * k + c)
                store(scratch, powers + c, power * spread(1 / LN_2))

        likelihood, until_scaling = zero, blocks_unscaled
        for g in range(0, groups, GROUPS_AT_ONCE):
            a, b = cells[row, g] * k, cells[row, g + 1] * k
            d, e = cells[row, g + 2] * k, cells[row, g + 3] * k
            likelihood = zero
            for c in range(k):
                left = load(by_cell, a + c) * load(by_cell, b + c)
                right = load(by_cell, d + c) * load(by_cell, e + c)
                product = left * right * load(scratch, products + c)
                store(scratch, products + c, product)
                likelihood += product
            until_scaling -= 1
            if is_scaled and (until_scaling == 0 or g + GROUPS_AT_ONCE == groups):
                until_scaling = blocks_unscaled
                for c in range(k):
                    product = load(scratch, products + c)
                    store(scratch, products + c, mantissa(product))
                    add_to(scratch, powers + c, exponent(product))

        if is_scaled:
            highest, likelihood = load(scratch, powers), zero
            for c in range(k):
                highest = larger(highest, load(scratch, powers + c))
            for c in range(k):
                product = load(scratch, products + c) * exp2(load(scratch, powers + c) - highest)
                store(scratch, products + c, product)
                likelihood += product
            run_power += highest

        weight = spread(weights[row])
        run_product *= likelihood
        run_power += exponent(run_product)
        run_product = mantissa(run_product)
        if row + 1 == len(weights) or weights[row + 1] != weights[row]:
            total += weight * (log2(run_product) + run_power)
            run_product, run_power = one, zero

        scale = weight / likelihood
        for g in range(0, groups, GROUPS_AT_ONCE):
            a, b = cells[row, g] * k, cells[row, g + 1] * k
            d, e = cells[row, g + 2] * k, cells[row, g + 3] * k
            for c in range(k):
                expected = load(scratch, products + c) * scale
                add_to(cell_counts, a + c, expected)
                add_to(cell_counts, b + c, expected)
                add_to(cell_counts, d + c, expected)
                add_to(cell_counts, e + c, expected)
        if width:
            for c in range(k):
                expected = load(scratch, products + c) * scale
                add_to(scratch, sizes + c, expected)
                for f in range(width):
                    add_to(moments, f * k + c, spread(features[row, f]) * expected)

    for cell in range(len(members)):
        for c in range(k):
            expected = load(cell_counts, cell * k + c)
            if not width:  # every row is in one cell of each group
                add_to(scratch, sizes + c, expected * spread(1 / groups))
            for place in range(members.shape[1]):
                add_to(counts, members[cell, place] * k + c, expected)
    for c in range(k):
        store(counts, c, load(scratch, sizes + c))
    store(loglik, 0, total * spread(LN_2))
