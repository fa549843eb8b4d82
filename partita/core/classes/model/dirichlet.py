"""The probability of counts with their shares integrated out."""

import math

import numpy as np

from partita.core.numerics.arrays import Floats


def log_gamma(values: Floats) -> Floats:
    # The arrays are tiny, and scipy.special takes longer to import than a small analysis to run.
    return np.array([math.lgamma(value) for value in values.flat]).reshape(values.shape)


def log_dirichlet_multinomial(counts: Floats) -> float:
    """Σ over rows of ln p(a sequence with those counts), under Jeffreys' Dirichlet(½) prior."""
    counts = np.atleast_2d(counts)
    rows, m = counts.shape
    prior = rows * (math.lgamma(m / 2) - m * math.lgamma(0.5))
    return float(prior + log_gamma(counts + 0.5).sum() - log_gamma(counts.sum(1) + m / 2).sum())
