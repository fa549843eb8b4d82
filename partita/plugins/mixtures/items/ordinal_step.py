"""The M-step for ordinal items: one damped Newton step for each item (Lange, 1995).

With m categories, an item has m − 2 parameters that the classes share, and a location for each
class. The locations are eliminated, so a step takes time O(k m² + m³).
"""

from typing import NamedTuple

from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.kernels import kernel
from partita.core.numerics.lanes import (
    add_to,
    lane_array,
    load,
    spread,
    store,
)
from partita.plugins.mixtures.items.links import (
    Newton,
    adjacent_equations,
    cumulative_equations,
    move,
    set_adjacent,
    set_cumulative,
    solve,
)
from partita.plugins.mixtures.items.nominal_step import ItemStep, NominalStep

_TRACE, _RIDGE = 1e-12, 1e-10
"""As shares of an item's respondents. The trace in each count keeps the maximum finite, and the
ridge keeps the step short where the likelihood is flat."""
_FITTING_STEPS = 40


class OrdinalStep(NamedTuple):
    """The `ItemStep` for ordinal items, which follow any nominal ones."""

    nominal: NominalStep
    starts: Ints
    answer_starts: Ints
    is_cumulative: bool
    current: Floats
    """The items' part of the last point, with the shared parameters equal in all classes."""
    fitted: Floats
    """By answer: its probability with no floor; cumulative, the odds of it or a higher one."""
    newton: Newton

    def set_probabilities(self, point: Floats, probabilities: Floats) -> None:
        self.nominal.set_probabilities(point, probabilities)
        k, current = point.shape[1], self.current
        for item in range(len(self.starts) - 1):
            first, answer = self.starts[item], self.answer_starts[item]
            location = self.starts[item + 1] - 1
            for row in range(first, location):
                mean = spread(0.0)
                for c in range(k):
                    mean += load(point, row * k + c) * spread(1 / k)
                for c in range(k):
                    store(current, row * k + c, mean)
            for c in range(k):
                store(current, location * k + c, load(point, location * k + c))
            values = current[first : location + 1]
            if self.is_cumulative:
                set_cumulative(values, self.fitted[answer:], probabilities[answer:])
            else:
                set_adjacent(values, self.fitted[answer:], probabilities[answer:])

    def fit_counts(self, counts: Floats, probabilities: Floats, point: Floats) -> None:
        self.nominal.fit_counts(counts, probabilities, point)
        k, newton = point.shape[1], self.newton
        for item in range(len(self.starts) - 1):
            first, answer = self.starts[item], self.answer_starts[item]
            values, own = self.current[first : self.starts[item + 1]], counts[answer:]
            inner, everyone = len(values) - 1, spread(1e-100)
            for at in range((inner + 2) * k):
                everyone += load(own, at)
            for at in range((inner + 2) * k):
                add_to(own, at, everyone * spread(_TRACE))
            ridge = everyone * spread(_RIDGE)
            for a in range(inner):
                store(newton.gradient, a, spread(0.0))
                for b in range(a + 1):
                    store(newton.information, a * inner + b, ridge if a == b else spread(0.0))
            if self.is_cumulative:
                cumulative_equations(values, self.fitted[answer:], own, ridge, newton)
            else:
                adjacent_equations(inner, self.fitted[answer:], own, ridge, newton)
            solve(inner, newton)
            move(values, newton, self.is_cumulative, point[first:])


def ordinal_step(
    nominal: NominalStep, starts: Ints, answer_starts: Ints, is_cumulative: bool, k: int
) -> OrdinalStep:
    """With the work arrays of one thread."""
    most = int((starts[1:] - starts[:-1]).max())
    newton = Newton(lane_array(most), lane_array(most**2), lane_array(k), lane_array(k * most))
    current, fitted = lane_array(int(starts[-1]), k), lane_array(int(answer_starts[-1]), k)
    return OrdinalStep(nominal, starts, answer_starts, is_cumulative, current, fitted, newton)


@kernel
def fit_fully(step: ItemStep, counts: Floats, work: Floats, point: Floats) -> None:
    """Repeat the M-step on fixed counts. `work` has two arrays of their shape."""
    for _ in range(_FITTING_STEPS):
        for at in range(len(counts) * point.shape[1]):
            store(work[0], at, load(counts, at))
        step.set_probabilities(point, work[1])
        step.fit_counts(work[0], work[1], point)
