"""The EM step for columns that are independent within a class.

A point's rows are: the shares; each category's probability; the normal columns' means; their
variances; the count columns' rates.
"""

import math
from typing import NamedTuple

import numpy as np

from partita.core.classes.estimation.em import Climb, advance
from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.kernels import kernel
from partita.core.numerics.lanes import add_to, larger, load, log2, spread, store
from partita.plugins.mixtures.expectation import LN_2, Rows, Sums, expect, normalise

LEAST_VARIANCE = 1e-8
"""As a share of the column's own variance. A class that reaches it has collapsed."""
LEAST_RATE = 1e-11
LEAST_COUNT = 1e-200


class Layout(NamedTuple):
    """Features are: each normal column standardised; their squares; the counts; then
    indicators of having answered."""

    item_starts: Ints
    """The row of a point at which each item's categories begin, and then their end."""
    centres: Floats
    scales: Floats
    answered: Ints
    """For each normal column and then each count column, the feature that is its indicator."""
    equal_variances: bool
    constant: float
    """The part of the log-likelihood that no parameter affects."""


@kernel
def set_probabilities(layout: Layout, source: Floats, target: Floats) -> None:
    """Shares and item probabilities in proportion to `source`."""
    k, starts = source.shape[1], layout.item_starts
    normalise(source, target, np.int64(0), np.int64(1), k)  # literals would compile it again
    for item in range(len(starts) - 1):
        for c in range(k):
            normalise(source, target, starts[item] * k + c, k, starts[item + 1] - starts[item])


@kernel
def set_coefficients(layout: Layout, point: Floats, coefficients: Floats) -> None:
    """The normal and Poisson log-densities as linear functions of the features."""
    k, normals, means = point.shape[1], len(layout.centres), layout.item_starts[-1]
    for j in range(len(layout.answered)):
        for c in range(k):
            store(coefficients, layout.answered[j] * k + c, spread(0.0))
    for j in range(len(layout.answered)):
        for c in range(k):
            at, second = j * k + c, (normals + j) * k + c
            if j < normals:
                scale = spread(layout.scales[j])
                mean = (load(point, means * k + at) - spread(layout.centres[j])) / scale
                variance = load(point, means * k + second) / (scale * scale)
                variance = larger(variance, spread(LEAST_VARIANCE))
                store(coefficients, at, mean / variance)
                store(coefficients, second, spread(-0.5) / variance)
                log_spread = log2(variance * spread(2 * math.pi)) * spread(LN_2)
                rest = spread(-0.5) * (mean * mean / variance + log_spread)
            else:
                rate = larger(load(point, means * k + second), spread(LEAST_RATE))
                store(coefficients, second, log2(rate) * spread(LN_2))
                rest = spread(-1.0) * rate
            add_to(coefficients, layout.answered[j] * k + c, rest)


@kernel
def set_from_moments(layout: Layout, moments: Floats, point: Floats) -> None:
    """The most likely means, variances and rates."""
    k, normals, means = point.shape[1], len(layout.centres), layout.item_starts[-1]
    for j in range(len(layout.answered)):
        pooled, everyone = spread(0.0), spread(0.0)
        for c in range(k):
            at, second = j * k + c, (normals + j) * k + c
            count = larger(load(moments, layout.answered[j] * k + c), spread(LEAST_COUNT))
            estimate = load(moments, second) / count
            if j < normals:
                mean, scale = load(moments, at) / count, spread(layout.scales[j])
                store(point, means * k + at, spread(layout.centres[j]) + mean * scale)
                estimate = larger(estimate - mean * mean, spread(LEAST_VARIANCE)) * scale * scale
                pooled += count * estimate
                everyone += count
            else:
                estimate = larger(estimate, spread(LEAST_RATE))
            store(point, means * k + second, estimate)
        if j < normals and layout.equal_variances:
            for c in range(k):
                store(point, (means + normals + j) * k + c, pooled / everyone)


@kernel
def step_categories(layout: Layout, rows: Rows, sums: Sums, state: Climb, passes: int) -> None:
    """`step_all` for a table of categories alone, which then need not compile the rest."""
    for _ in range(passes):
        if not advance(state):
            return
        set_probabilities(layout, state.current, sums.probabilities)
        expect(rows, sums)
        set_probabilities(layout, sums.counts, state.following)
        store(state.loglik, 0, load(sums.loglik, 0))


@kernel
def step_all(layout: Layout, rows: Rows, sums: Sums, state: Climb, passes: int) -> None:
    for _ in range(passes):
        if not advance(state):
            return
        set_probabilities(layout, state.current, sums.probabilities)
        set_coefficients(layout, state.current, sums.coefficients)
        expect(rows, sums)
        set_probabilities(layout, sums.counts, state.following)
        set_from_moments(layout, sums.moments, state.following)
        store(state.loglik, 0, load(sums.loglik, 0) + spread(layout.constant))
