"""A rival without classes: one trait on which people drift from wave to wave.

The trait starts as N(0, 1) and moves on as N(δ + ρ × trait, σ²), on a grid of nodes, so it is a
chain too. Each column's logits, mean or log rate are linear in it. Bartolucci and others (2014).
"""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import gammaln, log_softmax

from partita.core.data.table import Column, Table
from partita.core.numerics.arrays import Floats
from partita.core.numerics.parallel import checkpoint
from partita.core.transitions.chain.paths import Chain, forward_backward
from partita.core.transitions.chain.steps import Steps

_NODES = np.linspace(-4.5, 4.5, 31)
_STEP = 1e-6
_LIMIT = 30.0
_LASTING = (0.5, 0.9)
"""The starts' ρ."""


class _Item(NamedTuple):
    """ln p(row | node) = features[row] · coefficients(parameters)[:, node] + constant."""

    features: Floats
    coefficients: Callable[[Floats], Floats]
    start: Floats
    constant: float = 0.0


def fit_drift(table: Table, steps: Steps, *, by_wave: bool) -> tuple[float, int]:
    """The log-likelihood and the number of parameters. `by_wave`: each wave has its own δ."""
    items = [_item(column, table.weights) for column in table.columns]
    features, cases = (
        np.hstack([item.features for item in items]),
        steps.waves - 1 if by_wave else 1,
    )
    spans = list(pairwise([0, *accumulate(len(item.start) for item in items)]))
    case = np.maximum(steps.wave - 1, 0) if by_wave else np.zeros_like(steps.wave)
    weights, first = table.weights[np.searchsorted(steps.of_row, steps.bounds[:-1])], _normal(0, 1)

    def logs(point: Floats) -> tuple[Floats, Floats]:
        own = [item.coefficients(point[a:b]) for item, (a, b) in zip(items, spans, strict=True)]
        rho, log_sd, *shifts = point[spans[-1][1] :]
        means = np.array(shifts)[:, None, None] + rho * _NODES[:, None]
        return np.vstack(own), _normal(means, math.exp(log_sd))

    def objective(point: Floats) -> tuple[float, Floats]:
        """Its slopes are those of the expected log-likelihood with the nodes known."""
        checkpoint()
        coefficients, moves = logs(point)
        chain = Chain(
            steps.bounds, steps.row, case, np.exp(first)[None, None], np.exp(moves) + 1e-100
        )
        of_first, pairs = np.zeros((cases, 1, len(_NODES))), np.zeros(moves.shape)
        found = forward_backward(chain, features @ coefficients, case, weights, of_first, pairs)
        totals = features.T @ (found[1] * table.weights[:, None])

        def expected(at: Floats) -> float:
            coefficients, moves = logs(at)
            return float((totals * coefficients).sum() + (pairs * moves).sum())

        slopes = [expected(point - d) - expected(point + d) for d in np.eye(len(point)) * _STEP]
        return -float(weights @ found[0]) / table.n, np.array(slopes) / (2 * _STEP * table.n)

    best = math.inf
    for rho in _LASTING:
        own = [item.start for item in items]
        start = np.concatenate([*own, [rho, math.log(1 - rho**2) / 2], np.zeros(cases)])
        bounds = [(-_LIMIT, _LIMIT)] * len(start)
        best = min(best, minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds).fun)
    return sum(item.constant for item in items) - best * table.n, len(start)


def _normal(mean: Floats | float, sd: float) -> Floats:
    return np.asarray(log_softmax(-(((_NODES - mean) / sd) ** 2) / 2, axis=-1))


def _item(column: Column, weights: Floats) -> _Item:
    answered, nodes = column.answered(), _NODES
    if column.is_categorical:
        count, shares = len(column.categories), column.counts(weights) + 0.5
        ranks = np.arange(1.0, count)

        def logits(own: Floats) -> Floats:
            slopes = own[count - 1 :] * (ranks if column.kind == "ordinal" else 1)
            against_first = own[: count - 1, None] + slopes[:, None] * nodes
            return np.asarray(log_softmax(np.vstack([0 * nodes, against_first]), axis=0))

        start = np.append(
            np.log(shares[1:] / shares[0]), [1] if column.kind == "ordinal" else ranks
        )
        return _Item((column.values[:, None] == np.arange(count)).astype(float), logits, start)
    values = np.nan_to_num(column.values)
    mean = np.average(values, weights=weights * answered)
    if column.kind == "count":

        def poisson(own: Floats) -> Floats:
            return np.array([own[0] + own[1] * nodes, -np.exp(own[0] + own[1] * nodes)])

        constant = -float(weights @ gammaln(values + 1))
        return _Item(
            np.column_stack([values, answered]), poisson, np.array([math.log(mean), 0.5]), constant
        )

    def normal(own: Floats) -> Floats:
        means, precision = own[0] + own[1] * nodes, math.exp(-2 * own[2])
        rest = -(means**2) * precision / 2 - own[2]
        return np.array([means * precision, np.full(len(nodes), -precision / 2), rest])

    sd = math.sqrt(np.average((values - mean) ** 2, weights=weights * answered))
    z = (values - mean) / sd * answered
    constant = -float(weights @ answered) * math.log(sd * math.sqrt(2 * math.pi))
    return _Item(np.column_stack([z, z**2, answered]), normal, np.array([0, 0.7, -0.35]), constant)
