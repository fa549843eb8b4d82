"""Choosing a log-linear model by BIC."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np

from partita.core.contingency.design import is_tractable
from partita.core.contingency.loglinear import rough_deviance
from partita.core.contingency.model import (
    Model,
    all_of_order,
    effects,
    parameter_count,
    reduced,
    separators,
)
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Floats

MOST_WAYS, MOST_CELLS = 8, 20_000
_RUNNERS_UP = 5


def can_fit(model: Model, shape: tuple[int, ...]) -> bool:
    return is_tractable(model, shape) or separators(model) is not None


def searched_models(counts: Floats) -> list[Model]:
    """The models to fit: all nine of three ways, or the starts and the best of a stepwise search.

    From independence, from all two-way terms and from the saturated model, each step adds or
    drops the one term that lowers BIC most.
    """
    ways, shape = counts.ndim, counts.shape
    if ways > MOST_WAYS or counts.size > MOST_CELLS:
        raise InputError(
            f"The search for a model takes up to {MOST_WAYS} variables and {MOST_CELLS:,} cells, "
            f"but this table has {ways} and {counts.size:,}. Choose fewer with "
            f"{option('columns')}, or name a model, such as {option('model', 'independence')}."
        )
    starts = [all_of_order(order, ways) for order in sorted({1, 2, ways})]
    starts = [model for model in starts if can_fit(model, shape)]
    if ways <= 3:
        pairs = all_of_order(2, ways)
        some = (chosen for size in (1, 2) for chosen in combinations(pairs, size))
        return list(dict.fromkeys(starts + [reduced(starts[0] + chosen) for chosen in some]))
    met: dict[Model, float] = {}

    @cache
    def bic(model: Model) -> float:
        penalty = parameter_count(model, shape) * np.log(counts.sum())
        met[model] = round(rough_deviance(counts, model) + penalty, 6)
        return met[model]

    # The way down from the saturated model is long and never pays with many ways.
    for model in starts if ways <= 5 else starts[:2]:
        while True:
            near = [other for other in _neighbours(model, ways) if can_fit(other, shape)]
            if (best := min([model, *near], key=bic)) == model:
                break
            model = best
    return list(dict.fromkeys(starts + sorted(met, key=bic)[: 1 + _RUNNERS_UP]))


def _neighbours(model: Model, ways: int) -> Iterator[Model]:
    """The models with one interaction less or more. Main effects always stay."""
    for term in model:
        if len(term) > 1:
            rest = (other for other in model if other != term)
            yield reduced([*rest, *combinations(term, len(term) - 1)])
    present = effects(model)
    for effect in sorted(present):
        for axis in range(effect[-1] + 1, ways):
            term = (*effect, axis)
            if term not in present and present.issuperset(combinations(term, len(effect))):
                yield reduced([*model, term])
