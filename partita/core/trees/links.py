"""Validity links, held as normal quantiles: γ itself rounds to 1 beyond z = 8.3."""

import numpy as np

from partita.core.arrays import Floats
from partita.core.trees.pairs import transform

_ROUNDING = 1e-10


def standardise(z: Floats) -> Floats:
    """The global scale, in place. One pair alone, or pairs that all tie, get γ = ½."""
    mean = z.sum() / max(len(z), 1)
    z -= mean
    sd = np.sqrt(z @ z / max(len(z) - 1, 1))
    z *= 1 / sd if sd > _ROUNDING * max(1, abs(mean)) else 0
    return z


def two_sided(size: Floats) -> Floats:
    """The quantile of γ = 2Φ(|z|) − 1, in place. A |z| within rounding of 0 counts as 1e-10."""
    from scipy.special import log_ndtr, ndtri_exp

    def quantile(part: Floats) -> Floats:
        return np.asarray(-ndtri_exp(np.log(2) + log_ndtr(-np.maximum(part, _ROUNDING))))

    return transform(size, quantile)
