"""The contract of a simulation design."""

from collections.abc import Iterator

import numpy as np

from partita.api.checking.verdict import BreachError, Clause, InapplicableError, judged
from partita.core.data.table import Table
from partita.core.simulation.design import Design


def clauses(design: Design, table: Table | None) -> Iterator[Clause]:
    yield judged("seed", _seed, design)
    yield judged("true values", _true_values, design)


def _seed(design: Design) -> str:
    first, again, other = map(design.drawn, (1, 1, 2))
    if not (first.data.equals(again.data) and first.truth.equals(again.truth)):
        raise BreachError("One seed gave two data sets. Take all random numbers from `rng`.")
    if first.data.equals(other.data):
        raise BreachError("Two seeds gave the same data. Take the random numbers from `rng`.")
    return "It gives data with their truth, and the seed alone decides them."


def _true_values(design: Design) -> str:
    if not (values := design.true_values(np.random.default_rng(1))):
        raise InapplicableError("It gives none, so its studies report no bias or coverage.")
    k = design.drawn(1).truth.nunique()
    for key, each in values.items():
        if np.shape(each) != (k,):
            raise BreachError(
                f"{key} has {np.size(each)} values. Give one for each of {k} classes."
            )
    return "Each parameter has a value for each class."
