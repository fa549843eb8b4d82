"""One ordinal item in lanes: its probabilities under each link, and Newton's step for them.

`values` are its (parameters, k) rows of a point; the other arrays begin at its first answer.
"""

from typing import NamedTuple

from partita.core.numerics.arrays import Floats
from partita.core.numerics.kernels import inlined
from partita.core.numerics.lanes import LN_2, Lanes, add_to, exp2, larger, load, log2, spread, store
from partita.core.numerics.simplex import LEAST_PROBABILITY

LEAST_WIDTH = 1e-13
_MOST_SHRINKAGE = 0.6
"""Of a width in one step."""
_LARGEST_LOGIT = 200.0


class Newton(NamedTuple):
    """One item's equations. Arrays have a last axis of lanes."""

    gradient: Floats
    """By the shared parameters; in the end, their step."""
    information: Floats
    """Its lower triangle, by rows."""
    locations: Floats
    """(k,): each location's step, were the shared parameters to stay."""
    coupling: Floats
    """(k, shared): how far that step falls with each of theirs."""


@inlined
def _exp(value: Lanes) -> Lanes:
    return exp2(value * spread(1 / LN_2))


@inlined
def _smaller(left: Lanes, right: Lanes) -> Lanes:
    zero = spread(0.0)
    return zero - larger(zero - left, zero - right)


@inlined
def set_adjacent(values: Floats, fitted: Floats, probabilities: Floats) -> None:
    k, top = values.shape[1], len(values)
    for c in range(k):
        location, highest, total = load(values, (top - 1) * k + c), spread(0.0), spread(0.0)
        for j in range(top + 1):
            intercept = load(values, (j - 1) * k) if 0 < j < top else spread(0.0)
            store(fitted, j * k + c, intercept + spread(j) * location)
            highest = larger(highest, load(fitted, j * k + c))
        for j in range(top + 1):
            logit = larger(load(fitted, j * k + c) - highest, spread(-_LARGEST_LOGIT))
            store(fitted, j * k + c, _exp(logit))
            total += load(fitted, j * k + c)
        scale = spread(1.0) / total
        for j in range(top + 1):
            share = load(fitted, j * k + c) * scale
            store(fitted, j * k + c, share)
            store(probabilities, j * k + c, larger(share, spread(LEAST_PROBABILITY)))


@inlined
def adjacent_equations(
    inner: int, fitted: Floats, counts: Floats, ridge: Lanes, newton: Newton
) -> None:
    k, (gradient, information, locations, coupling) = fitted.shape[1], newton
    for c in range(k):
        size = mean = variance = score = spread(0.0)
        for j in range(inner + 2):
            size += load(counts, j * k + c)
            mean += spread(j) * load(fitted, j * k + c)
        for j in range(inner + 2):
            away = spread(j) - mean
            variance += away * away * load(fitted, j * k + c)
            score += away * load(counts, j * k + c)
        inverse = spread(1.0) / (size * variance + ridge)
        store(locations, c, score * inverse)
        for a in range(inner):
            expected = size * load(fitted, (a + 1) * k + c)
            cross = expected * (spread(a + 1) - mean)
            store(coupling, c * inner + a, cross * inverse)
            add_to(gradient, a, load(counts, (a + 1) * k + c) - expected - cross * score * inverse)
            add_to(information, a * inner + a, expected)
            for b in range(a + 1):
                both = expected * load(fitted, (b + 1) * k + c)
                both += cross * load(coupling, c * inner + b)
                add_to(information, a * inner + b, spread(0.0) - both)


@inlined
def set_cumulative(values: Floats, fitted: Floats, probabilities: Floats) -> None:
    k, top, zero, one = values.shape[1], len(values), spread(0.0), spread(1.0)
    floor, limit = spread(LEAST_PROBABILITY), spread(_LARGEST_LOGIT)
    for c in range(k):
        odds = _exp(larger(_smaller(load(values, (top - 1) * k + c), limit), zero - limit))
        below = one / (one + odds)
        store(probabilities, c, larger(below, floor))
        store(probabilities, k + c, odds * below)
        store(fitted, k + c, odds)
    for j in range(1, top):
        width = larger(load(values, (j - 1) * k), spread(LEAST_WIDTH))
        store(values, (j - 1) * k, width)
        decay = _exp(zero - width)
        for c in range(k):
            odds = load(fitted, j * k + c) * decay
            below = one / (one + odds)
            share = load(probabilities, j * k + c) * below * (one - decay)
            store(probabilities, j * k + c, larger(share, floor))
            store(probabilities, (j + 1) * k + c, larger(odds * below, floor))
            store(fitted, (j + 1) * k + c, odds)


@inlined
def cumulative_equations(
    values: Floats, fitted: Floats, counts: Floats, ridge: Lanes, newton: Newton
) -> None:
    k, inner, zero, one = values.shape[1], len(values) - 1, spread(0.0), spread(1.0)
    gradient, information, locations, coupling = newton
    for c in range(k):
        score = weight = zero
        for j in range(inner + 1, 0, -1):  # a width lowers the logits of all thresholds above it
            below = one / (one + load(fitted, j * k + c))
            above = load(fitted, j * k + c) * below
            upper, lower = load(counts, j * k + c), load(counts, (j - 1) * k + c)
            score += upper * below - lower * above
            weight += (upper + lower) * above * below
            if j > 1:
                add_to(gradient, j - 2, zero - score)
                store(coupling, c * inner + j - 2, zero - weight)
        inverse = one / (weight + ridge)
        store(locations, c, score * inverse)
        for a in range(inner):
            cross = load(coupling, c * inner + a)
            store(coupling, c * inner + a, cross * inverse)
            add_to(gradient, a, zero - cross * score * inverse)
            for b in range(a + 1):
                both = cross + cross * load(coupling, c * inner + b)
                add_to(information, a * inner + b, zero - both)
    for a in range(inner):
        width, size = load(values, a * k), zero
        for c in range(k):
            size += load(counts, (a + 1) * k + c)
        decay = _exp(zero - width)
        slope = decay / (one - decay)
        add_to(gradient, a, size * slope)
        # The last term is 0 at a maximum. It keeps an empty category's step short of its width.
        brake = larger(zero - load(gradient, a), zero) / width
        add_to(information, a * inner + a, size * slope * (one + slope) + brake)


@inlined
def solve(inner: int, newton: Newton) -> None:
    """Gaussian elimination, which leaves the steps in `gradient` and `locations`."""
    gradient, information, locations, coupling = newton
    zero = spread(0.0)
    for a in range(inner):
        inverse = spread(1.0) / load(information, a * inner + a)
        store(information, a * inner + a, inverse)
        for b in range(a + 1, inner):
            factor = zero - load(information, b * inner + a) * inverse
            add_to(gradient, b, factor * load(gradient, a))
            for d in range(a + 1, b + 1):
                add_to(information, b * inner + d, factor * load(information, d * inner + a))
    for a in range(inner - 1, -1, -1):
        step = load(gradient, a)
        for b in range(a + 1, inner):
            step -= load(information, b * inner + a) * load(gradient, b)
        step *= load(information, a * inner + a)
        store(gradient, a, step)
        for c in range(len(locations)):
            add_to(locations, c, zero - step * load(coupling, c * inner + a))


@inlined
def move(values: Floats, newton: Newton, is_cumulative: bool, point: Floats) -> None:
    """Where a step would change a logit by r, ln(1.5 (1 + r))/r of it still gains, since the
    curvature grows by at most the exponential of the change (Bach, 2010)."""
    k, inner, zero, one = values.shape[1], len(values) - 1, spread(0.0), spread(1.0)
    reach, slowing = spread(1e-3), one
    for c in range(k):
        location = load(newton.locations, c)
        change = location if is_cumulative else spread(inner + 1) * location
        low, high = _smaller(change, zero), larger(change, zero)
        for a in range(inner):
            step = load(newton.gradient, a)
            change = change - step if is_cumulative else step + spread(a + 1) * location
            low, high = _smaller(change, low), larger(change, high)
        reach = larger(high - low, reach)
    for a in range(inner if is_cumulative else 0):
        shrinkage = load(newton.gradient, a) / (load(values, a * k) * spread(-_MOST_SHRINKAGE))
        slowing = larger(shrinkage, slowing)
    safe = log2(spread(1.5) * (one + reach)) * spread(LN_2)
    length = one / larger(reach / safe, slowing)
    for c in range(k):
        for a in range(inner):
            store(point, a * k + c, load(values, a * k) + length * load(newton.gradient, a))
        at = inner * k + c
        store(point, at, load(values, at) + length * load(newton.locations, c))
