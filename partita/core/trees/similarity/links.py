"""Validity links, held as normal quantiles: γ itself rounds to 1 beyond z = 8.3."""

import numpy as np

from partita.core.numerics.arrays import Floats
from partita.core.trees.similarity.pairs import ratio, transform

_ROUNDING = 1e-10


def standardise(z: Floats) -> Floats:
    """Standardise to the global scale, in place along the last axis.

    A lone pair, or pairs that tie, get γ = ½.
    """
    pairs = z.shape[-1]
    mean = z.sum(axis=-1) / max(pairs, 1)
    z -= mean[..., None]
    sd = np.sqrt(np.vecdot(z, z) / max(pairs - 1, 1))
    z *= ratio(1.0, sd * (sd > _ROUNDING * np.maximum(1, np.abs(mean))))[..., None]
    return z


def two_sided(size: Floats) -> Floats:
    """The quantile of γ = 2Φ(|z|) − 1, in place. A |z| within rounding of 0 counts as 1e-10."""
    from scipy.special import log_ndtr, ndtri_exp

    def quantile(part: Floats) -> Floats:
        return np.asarray(-ndtri_exp(np.log(2) + log_ndtr(-np.maximum(part, _ROUNDING))))

    return transform(size, quantile)
