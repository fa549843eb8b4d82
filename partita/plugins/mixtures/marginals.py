"""A column's likelihood given a partition, with the parameters integrated out."""

import math

import numpy as np

from partita.core.classes.model.dirichlet import log_dirichlet_multinomial, log_gamma
from partita.core.data.table import Column
from partita.core.numerics.arrays import Floats, Ints

_PRIOR_PRECISION = 0.01
"""Of a class's mean, beside that of one observation."""


def log_marginal(column: Column, weights: Floats, labels: Ints, k: int) -> float:
    """With the priors of Marbac and Sedki (2017)."""
    if column.is_categorical:
        places = len(column.categories) + 1
        counts = np.bincount(labels * np.intp(places) + column.values + 1, weights, k * places)
        return log_dirichlet_multinomial(counts.reshape(k, places)[:, 1:].astype(np.float64))
    answered = column.answered()
    family = _normal if column.kind == "continuous" else _poisson
    return family(column.values[answered], weights[answered], labels[answered], k)


def _normal(values: Floats, weights: Floats, labels: Ints, k: int) -> float:
    """An inverse-gamma(½, ½) variance, and a normal mean around the column's."""
    centred = values - np.average(values, weights=weights)
    n, total, squares = (np.bincount(labels, weights * centred**power, k) for power in range(3))
    scatter = 1 + squares - total**2 / (n + _PRIOR_PRECISION)
    shrinkage = np.log(_PRIOR_PRECISION / (n + _PRIOR_PRECISION))
    terms = log_gamma((n + 1) / 2) + (shrinkage - (n + 1) * np.log(math.pi * scatter)) / 2
    return float(terms.sum())


def _poisson(values: Floats, weights: Floats, labels: Ints, k: int) -> float:
    """A Gamma(1, 1) rate."""
    from scipy.special import gammaln

    n, total = np.bincount(labels, weights, k), np.bincount(labels, weights * values, k)
    terms = gammaln(total + 1) - (total + 1) * np.log(n + 1)
    return float(terms.sum() - weights @ gammaln(values + 1))
