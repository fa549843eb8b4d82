"""The pass over the people that all growth models share.

A class's log-density is linear in a few sums over a person's visits, plus a part that depends on
the *schedule*, which is the set of their times. People with the same schedule are adjacent, so
that part is worked out once for them.
"""

from typing import NamedTuple, Protocol

from partita.core.classes.model.compiled import Exchange
from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.kernels import compiled_methods, inlined, kernel
from partita.core.numerics.lanes import (
    LN_2,
    Lanes,
    add_to,
    exp2,
    exponent,
    larger,
    load,
    log2,
    mantissa,
    spread,
    store,
)
from partita.plugins.mixtures.expectation import LEAST_DENSITY

PEOPLE_IN_CHUNK = 64
_RIDGE = 1e-12


class People(NamedTuple):
    features: Floats
    """(people, features): the model's, and then the terms of the prior."""
    schedules: Ints
    weights: Floats
    constant: float
    """The part of the log-likelihood that no parameter affects."""


class Linear(NamedTuple):
    """Arrays of (features, k, lanes)."""

    coefficients: Floats
    moments: Floats
    """Each feature's expected total in each class."""


@compiled_methods
class Curves(Protocol):
    """What differs between growth models. A chunk's arrays are (people, k, lanes)."""

    def take_point(self, point: Floats, linear: Linear) -> None:
        """Set the coefficients of the model's features, and clear its totals."""

    def log_densities(self, people: People, first: int, end: int, out: Floats) -> None:
        """Write the part that is not linear in the features, and keep what `tally` needs."""

    def tally(self, people: People, first: int, end: int, expected: Floats) -> None:
        """Add the chunk that `log_densities` has just had to the totals."""

    def write_point(self, linear: Linear, sizes: Floats, point: Floats) -> None:
        """The M-step."""


class GrowthKernel(NamedTuple):
    """The `FamilyKernel` of a growth model. Time O(people × degree × k) for each pass, and for a
    curve on a link's scale O(schedules × visits × degree × k) more."""

    curves: Curves
    people: People
    linear: Linear
    exchange: Exchange
    frame: Floats
    chunk: Floats

    def prepare(self, point: Floats) -> Lanes:
        self.curves.take_point(point, self.linear)
        clear(self.linear.moments)
        clear(self.exchange.sizes)
        return spread(0.0)

    def expect(self) -> Lanes:
        weights, chunk, k = self.people.weights, self.chunk, len(self.exchange.sizes)
        total, product, power = spread(0.0), spread(1.0), spread(0.0)
        for first in range(0, len(weights), PEOPLE_IN_CHUNK):
            end = min(first + PEOPLE_IN_CHUNK, len(weights))
            self.curves.log_densities(self.people, first, end, chunk)
            for row in range(first, end):
                likelihood, highest = _join(self, row, chunk, (row - first) * k)
                weight = spread(weights[row])
                product *= likelihood
                power += highest + exponent(product)
                product = mantissa(product)
                if row + 1 == len(weights) or weights[row + 1] != weights[row]:
                    total += weight * (log2(product) + power)
                    product, power = spread(1.0), spread(0.0)
                weight /= likelihood
                for at in range((row - first) * k, (row - first + 1) * k):
                    store(chunk, at, load(chunk, at) * weight)
            _add_chunk(self, first, end, chunk)
        return total * spread(LN_2) + spread(self.people.constant)

    def densities(self, first: int, end: int, out: Floats) -> Lanes:
        k, total = len(self.exchange.sizes), spread(self.people.constant if first == 0 else 0.0)
        for low in range(first, end, PEOPLE_IN_CHUNK):
            high = min(low + PEOPLE_IN_CHUNK, end)
            self.curves.log_densities(self.people, low, high, out[low - first :])
        for row in range(first, end):
            total += _join(self, row, out, (row - first) * k)[1] * spread(
                LN_2 * self.people.weights[row]
            )
        for at in range((end - first) * k):
            store(out, at, larger(load(out, at), spread(LEAST_DENSITY)))
        return total

    def gather(self, first: int, end: int, expected: Floats) -> None:
        for low in range(first, end, PEOPLE_IN_CHUNK):
            high = min(low + PEOPLE_IN_CHUNK, end)
            self.curves.log_densities(self.people, low, high, self.chunk)
            _add_chunk(self, low, high, expected[low - first :])

    def maximise(self, point: Floats) -> None:
        k, first = point.shape[1], len(point) - len(self.frame)
        self.curves.write_point(self.linear, self.exchange.sizes, point)
        for at in range(len(self.frame) * k):
            store(point, first * k + at, spread(self.frame[at // k]))


@kernel
def maximise_given(family: GrowthKernel, expected: Floats, point: Floats) -> None:
    """Replace the point by the one after an M-step with these (people, k, lanes) counts."""
    family.prepare(point)
    family.gather(len(expected) * 0, len(expected), expected)
    family.maximise(point)


@inlined
def _join(family: GrowthKernel, row: int, values: Floats, at: int) -> tuple[Lanes, Lanes]:
    """Turn the k values from `at` into prior × density, over a power of 2.
    Returns their sum, and that power."""
    features, coefficients = family.people.features, family.linear.coefficients
    k, highest, likelihood = coefficients.shape[1], spread(-1e300), spread(0.0)
    for c in range(k):
        power = load(values, at + c)
        for f in range(features.shape[1]):
            power += spread(features[row, f]) * load(coefficients, f * k + c)
        power *= spread(1 / LN_2)
        store(values, at + c, power)
        highest = larger(highest, power)
    for c in range(k):
        joint = load(family.exchange.priors, c) * exp2(load(values, at + c) - highest)
        store(values, at + c, joint)
        likelihood += joint
    return likelihood, highest


@inlined
def _add_chunk(family: GrowthKernel, first: int, end: int, expected: Floats) -> None:
    features, moments = family.people.features, family.linear.moments
    k = moments.shape[1]
    for row in range(first, end):
        for c in range(k):
            count = load(expected, (row - first) * k + c)
            add_to(family.exchange.sizes, c, count)
            for f in range(features.shape[1]):
                add_to(moments, f * k + c, spread(features[row, f]) * count)
    family.curves.tally(family.people, first, end, expected)


@inlined
def end_of_schedule(people: People, first: int, end: int) -> int:
    """The first person from `first` on who has another schedule, or else `end`."""
    row = first + 1
    while row < end and people.schedules[row] == people.schedules[first]:
        row += 1
    return row


@inlined
def clear(values: Floats) -> None:
    for at in range(values.size // values.shape[-1]):
        store(values, at, spread(0.0))


@kernel
def solve(system: Floats, size: int) -> None:
    """Replace b, the last column of `system`, by the x with Ax = b. A is in its first `size` rows
    and columns, and is positive semidefinite: a ridge keeps x finite where it is flat."""
    width = system.shape[1]
    last, ridge = width - 1, load(system, 0) * spread(_RIDGE) + spread(1e-100)
    for j in range(size):
        inverse = spread(1.0) / (larger(load(system, j * width + j), spread(0.0)) + ridge)
        for column in range(j + 1, width):
            store(system, j * width + column, load(system, j * width + column) * inverse)
        for row in range(size):
            if row != j:
                factor = spread(0.0) - load(system, row * width + j)
                for column in range(j + 1, size):
                    add_to(system, row * width + column, factor * load(system, j * width + column))
                add_to(system, row * width + last, factor * load(system, j * width + last))
