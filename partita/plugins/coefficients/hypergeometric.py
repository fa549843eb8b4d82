"""The exact link of a 2 × 2 table with fixed margins."""

import math

import numpy as np

from partita.core.numerics.arrays import Floats
from partita.core.numerics.kernels import kernel


def mid_p_quantiles(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """Φ⁻¹ of P(X < a) + P(X = a)/2, from the smaller tail in logs. Cells are rounded to counts."""
    from scipy.special import ndtri_exp

    a, b, c, d = (np.rint(cell) for cell in (a, b, c, d))
    above = a * d > b * c
    # Swapping the columns turns the lower tail into the upper one.
    cells = [np.where(above, *either).ravel() for either in ((a, b), (b, a), (c, d), (d, c))]
    quantiles: Floats = ndtri_exp(_log_upper_tails(*cells)).reshape(a.shape)
    return np.asarray(np.where(above, -quantiles, quantiles))


@kernel
def _log_upper_tails(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """log(P(X = a)/2 + P(X > a)) for a at or above its mean. Time O(sd of X) for a table."""
    tails = np.empty(len(a))
    for at in range(len(a)):
        # In sorted order, so that a table and its transpose give the same bits.
        low, high = min(a[at], d[at]), max(a[at], d[at])
        few, many = min(b[at], c[at]), max(b[at], c[at])
        log_mass = (
            _log_choose(low, few) + _log_choose(many, high) - _log_choose(low + many, few + high)
        )
        term, total, step = 1.0, 0.5, 0.0
        while term > 1e-17 * total:
            term *= (few - step) * (many - step) / ((low + step + 1) * (high + step + 1))
            total += term
            step += 1
        tails[at] = log_mass + math.log(total)
    return tails


@kernel
def _log_choose(chosen: float, left: float) -> float:
    return math.lgamma(chosen + left + 1) - math.lgamma(chosen + 1) - math.lgamma(left + 1)
