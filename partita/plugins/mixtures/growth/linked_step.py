"""The EM step for curves of counts and of yes/no outcomes.

With the canonical link, ln p(y) = y η − A(η) + a constant, where η is the class's polynomial. The
features are Σ y uʲ, and A depends on the schedule alone.
"""

from typing import NamedTuple

from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.kernels import inlined
from partita.core.numerics.lanes import LN_2, Lanes, add_to, exp2, larger, load, log2, spread, store
from partita.plugins.mixtures.growth.passes import Linear, People, clear, end_of_schedule, solve

MOST_LOG_RATE = 200.0


class LinkedCurves(NamedTuple):
    """*Slopes* are Σ A′uʲ for each coefficient, and then Σ A″uʲ up to twice the degree."""

    is_logistic: bool
    times: Floats
    """Of all schedules, one after the other."""
    ends: Ints
    curves: Floats
    """(coefficients, k)."""
    slopes: Floats
    """(people in a chunk, k, slopes), kept at the first person of each schedule."""
    totals: Floats
    """(k, slopes)."""
    system: Floats

    def take_point(self, point: Floats, linear: Linear) -> None:
        for at in range(len(self.curves) * point.shape[1]):
            store(self.curves, at, load(point, at))
            store(linear.coefficients, at, load(point, at))
        clear(self.totals)

    def log_densities(self, people: People, first: int, end: int, out: Floats) -> None:
        size, k, width, row = len(self.curves), len(self.totals), self.totals.shape[1], first
        while row < end:
            stop, schedule = end_of_schedule(people, row, end), people.schedules[row]
            for c in range(k):
                at, total = ((row - first) * k + c) * width, spread(0.0)
                for j in range(width):
                    store(self.slopes, at + j, spread(0.0))
                for visit in range(self.ends[schedule], self.ends[schedule + 1]):
                    time, linear = spread(self.times[visit]), spread(0.0)
                    for j in range(size - 1, -1, -1):
                        linear = linear * time + load(self.curves, j * k + c)
                    cumulant, mean, variance = _cumulants(linear, self.is_logistic)
                    total -= cumulant
                    for j in range(size):
                        add_to(self.slopes, at + j, mean)
                        mean *= time
                    for j in range(size, width):
                        add_to(self.slopes, at + j, variance)
                        variance *= time
                for person in range(row - first, stop - first):
                    store(out, person * k + c, total)
            row = stop

    def tally(self, people: People, first: int, end: int, expected: Floats) -> None:
        k, width, row = len(self.totals), self.totals.shape[1], first
        while row < end:
            stop = end_of_schedule(people, row, end)
            for c in range(k):
                at, count = ((row - first) * k + c) * width, spread(0.0)
                for person in range(row - first, stop - first):
                    count += load(expected, person * k + c)
                for j in range(width):
                    add_to(self.totals, c * width + j, count * load(self.slopes, at + j))
            row = stop

    def write_point(self, linear: Linear, sizes: Floats, point: Floats) -> None:
        """A Newton step that could move η by δ is shortened by 2/(2 + δ). Since |A‴| ≤ A″, it then
        never lowers the likelihood (Bach, 2010)."""
        size, k, width = len(self.curves), len(self.totals), self.totals.shape[1]
        system, stride = self.system, self.system.shape[1]
        for c in range(k):
            for i in range(size):
                for j in range(size):
                    store(system, i * stride + j, load(self.totals, c * width + size + i + j))
                gradient = load(linear.moments, i * k + c) - load(self.totals, c * width + i)
                store(system, i * stride + stride - 1, gradient)
            solve(system, size)
            reach = spread(2.0)
            for i in range(size):
                step = load(system, i * stride + stride - 1)
                reach += larger(step, spread(0.0) - step)
            for i in range(size):
                step = load(system, i * stride + stride - 1) * spread(2.0) / reach
                store(point, i * k + c, load(self.curves, i * k + c) + step)


@inlined
def _cumulants(linear: Lanes, is_logistic: bool) -> tuple[Lanes, Lanes, Lanes]:
    """A, A′ and A″. Past the largest rate A goes on as a line, so that y η never outgrows it."""
    zero, one = spread(0.0), spread(1.0)
    beyond = larger(linear - spread(MOST_LOG_RATE), zero)
    capped = zero - larger(zero - linear, spread(-MOST_LOG_RATE))
    odds = exp2(larger(capped, spread(-MOST_LOG_RATE)) * spread(1 / LN_2))
    if is_logistic:
        other = one / (one + odds)
        return log2(one + odds) * spread(LN_2) + beyond, odds * other, odds * other * other
    return odds * (one + beyond), odds, odds
