"""The items' part of the EM step, and its form for nominal items."""

from typing import NamedTuple, Protocol

from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.kernels import compiled_methods
from partita.core.numerics.lanes import add_to, load, spread, store
from partita.core.numerics.simplex import normalise


@compiled_methods
class ItemStep(Protocol):
    """`point` is (parameters, k, lanes). `probabilities` and `counts` are (answers, k, lanes)."""

    def set_probabilities(self, point: Floats, probabilities: Floats) -> None: ...

    def fit_counts(self, counts: Floats, probabilities: Floats, point: Floats) -> None:
        """The M-step from the point that gave those probabilities. It may change `counts`."""


class NominalStep(NamedTuple):
    starts: Ints
    """The row of a point at which each item begins, and then their end."""
    answer_starts: Ints
    partial: Ints
    """(pairs, 2): a partial answer, and a cell that agrees with it."""

    def set_probabilities(self, point: Floats, probabilities: Floats) -> None:
        k, starts, partial = point.shape[1], self.starts, self.partial
        for item in range(len(starts) - 1):
            own = probabilities[self.answer_starts[item] - starts[item] :]
            for c in range(k):
                normalise(point, own, starts[item] * k + c, k, starts[item + 1] - starts[item])
        for at in range(len(partial)):
            is_first = at == 0 or partial[at, 0] != partial[at - 1, 0]
            for c in range(k):
                answer, cell = partial[at, 0] * k + c, partial[at, 1] * k + c
                total = spread(0.0) if is_first else load(probabilities, answer)
                store(probabilities, answer, total + load(probabilities, cell))

    def fit_counts(self, counts: Floats, probabilities: Floats, point: Floats) -> None:
        k, starts, partial = point.shape[1], self.starts, self.partial
        for at in range(len(partial)):
            for c in range(k):
                answer, cell = partial[at, 0] * k + c, partial[at, 1] * k + c
                share = load(probabilities, cell) / load(probabilities, answer)
                add_to(counts, cell, share * load(counts, answer))
        for item in range(len(starts) - 1):
            own = counts[self.answer_starts[item] - starts[item] :]
            for c in range(k):
                normalise(own, point, starts[item] * k + c, k, starts[item + 1] - starts[item])
