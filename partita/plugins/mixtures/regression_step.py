"""The EM step with covariates: the prior logits are further features of the same fused pass.

A point's rows are those of `independent_step`, and then each covariate term's coefficient.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from partita.core.classes.estimation.em import Climb, Stepper, advance
from partita.core.classes.model.regression import logit_gain
from partita.core.numerics.arrays import Floats
from partita.core.numerics.kernels import kernel
from partita.core.numerics.lanes import load, spread, store
from partita.plugins.mixtures.encoding import Encoding
from partita.plugins.mixtures.expectation import Rows, Sums, expect, sums_for, weighted_rows
from partita.plugins.mixtures.independent_step import (
    Layout,
    set_coefficients,
    set_from_moments,
    set_probabilities,
)
from partita.plugins.mixtures.item_groups import join_items


class Priors(NamedTuple):
    """The distinct rows of covariates alone. A pass over them gives the priors' divisors."""

    rows: Rows
    sums: Sums
    gain: Floats


def with_covariates(
    plain: Stepper, coded: Encoding, layout: Layout, weights: Floats, k: int, design: Floats
) -> Stepper:
    features = np.hstack([coded.features[0], design])
    rows = weighted_rows(coded.cells(k), features, weights, len(coded.items))
    keys = np.ascontiguousarray(design).view(f"V{design.itemsize * design.shape[1]}").ravel()
    _, example, of_row = np.unique(keys, return_index=True, return_inverse=True)
    sizes = np.bincount(of_row, weights).astype(np.float64)
    alone = weighted_rows(join_items([], len(example), 0), design[example], sizes, 0)
    gain, terms = logit_gain(design, weights), design.shape[1]

    def begin() -> Callable[[Climb, int], None]:
        priors = Priors(alone, sums_for(alone, 0, k), gain)
        priors.sums.probabilities[:] = 1
        return partial(_step, layout, rows, sums_for(rows, int(coded.item_starts[-1]), k), priors)

    positive = np.concatenate([plain.positive, np.zeros(terms, np.bool_)])
    return Stepper(begin, positive, np.concatenate([plain.unit, np.full(terms, 4.0)]))


@kernel
def _step(
    layout: Layout, rows: Rows, sums: Sums, priors: Priors, state: Climb, passes: int
) -> None:
    k, terms = state.current.shape[1], len(priors.gain)
    in_point, in_features = (len(state.current) - terms) * k, (len(sums.moments) - terms) * k
    for _ in range(passes):
        if not advance(state):
            return
        set_probabilities(layout, state.current, sums.probabilities)
        set_coefficients(layout, state.current, sums.coefficients)
        for c in range(k):
            store(sums.probabilities, c, spread(1.0))
        for at in range(terms * k):
            store(sums.coefficients, in_features + at, load(state.current, in_point + at))
            store(priors.sums.coefficients, at, load(state.current, in_point + at))
        expect(rows, sums)
        expect(priors.rows, priors.sums)

        set_probabilities(layout, sums.counts, state.following)
        set_from_moments(layout, sums.moments, state.following)
        for term in range(terms):
            for c in range(k):
                moved = load(state.current, in_point + term * k + c)
                for other in range(terms):
                    at = other * k + c
                    gradient = load(sums.moments, in_features + at) - load(priors.sums.moments, at)
                    moved += spread(priors.gain[term, other]) * gradient
                store(state.following, in_point + term * k + c, moved)
        joint = load(sums.loglik, 0) + spread(layout.constant)
        store(state.loglik, 0, joint - load(priors.sums.loglik, 0))
