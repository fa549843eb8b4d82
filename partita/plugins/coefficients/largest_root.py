"""The null moments of the largest squared canonical correlation of two sets of variables."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from partita.core.numerics.arrays import Floats
from partita.core.trees.similarity.pairs import ratio

_STEPS, _POINTS_IN_A_STEP = 256, 8
_CROWDINGS = 500
"""(sum of the ranks)/(n − 1) is rounded to this many steps, so that pairs share their work."""


@dataclass(frozen=True)
class Span:
    """The summary of one side's projection matrix that the null moments need."""

    rank: Floats | float
    leverage: Floats
    """The sum of the squares of its diagonal."""


def standard_score(root: Floats, n: Floats, x: Span, y: Span) -> Floats:
    """z under permutation of the rows. It is exact where either side has rank 1."""
    mean, variance = _moments_of_sum(n, x, y)
    sd = np.sqrt(np.where(variance > 1e-10 * mean * mean, variance, 0))
    if np.max(np.minimum(x.rank, y.rank)) > 1:
        of_mean, of_sd = _share_of_largest(n, np.asarray(x.rank), np.asarray(y.rank))
        mean, sd = mean * of_mean, sd * of_sd
    return ratio(root - mean, sd)


def _moments_of_sum(n: Floats, x: Span, y: Span) -> tuple[Floats, Floats]:
    """The exact moments of the sum of squared canonical correlations (Kazi-Aoual et al., 1995)."""

    def spread(side: Span) -> Floats:
        return side.rank * (n - 1 - side.rank)

    def kurtosis(side: Span) -> Floats:
        return n * (n + 1) * side.leverage - (n - 1) * side.rank * (side.rank + 2)

    base = ratio(2 * spread(x) * spread(y), (n - 1) ** 2 * (n + 1) * (n - 2))
    extra = ratio(kurtosis(x) * kurtosis(y), (n + 1) * n * (n - 1) * (n - 2) * (n > 3.5) * (n - 3))
    return ratio(x.rank * y.rank, n - 1), (base + extra) * (base > 0)


def _share_of_largest(n: Floats, a: Floats, b: Floats) -> Floats:
    """The largest root's mean and sd as shares of the sum's, taken from normal theory."""
    crowding = np.maximum(np.rint(ratio(a + b, n - 1) * _CROWDINGS), 1)
    cases = np.array([np.minimum(a, b), np.maximum(a, b), crowding.clip(max=_CROWDINGS + 1)], int)
    shape = cases.max(axis=1) + 1
    distinct, which = np.unique(np.ravel_multi_index(cases, shape), return_inverse=True)
    shares = [_shares(*case) for case in np.transpose(np.unravel_index(distinct, shape)).tolist()]
    return np.array(shares)[which].T


@cache
def _shares(a: int, b: int, crowding: int) -> tuple[float, float]:
    if a < 2:
        return 1.0, 1.0
    if crowding > _CROWDINGS:
        return 1.0, 0.0  # so few rows that the root is always 1
    df = (a + b) * _CROWDINGS / crowding
    mean, sd = roy_moments(a, b, df)
    variance_of_sum = 2 * a * b * (df - a) * (df - b) / (df**2 * (df + 2) * (df - 1))
    return mean / (a * b / df), sd / np.sqrt(variance_of_sum)


def roy_moments(a: int, b: int, df: float) -> tuple[float, float]:
    """The mean and sd of the largest root for a ≤ b unrelated normal variables, df ≥ a + b.

    Its cdf is a Pfaffian (de Bruijn, 1955), here summed over a grid of angles: root = sin².
    """
    small, large = np.arcsin(np.sqrt([a / df, b / df]))
    low, high = large - small - 5 / np.sqrt(df), large + small + 5 / np.sqrt(df)
    edges = np.linspace(max(low, 0), min(high, np.pi / 2), _STEPS * _POINTS_IN_A_STEP + 1)
    angles = (edges[1:] + edges[:-1]) / 2
    log_weight = (b - a) * np.log(np.sin(angles)) + (df - a - b) * np.log(np.cos(angles))
    grid = np.sin(angles) ** 2
    basis = np.zeros((a + a % 2, len(grid)))
    function = np.exp(log_weight - log_weight.max())
    for degree in range(a):
        function -= basis @ function @ basis
        basis[degree] = function / np.linalg.norm(function)
        function = basis[degree] * grid
    integrals = basis.cumsum(axis=1)
    integrals[a:] = 1
    by_step = (len(basis), _STEPS, _POINTS_IN_A_STEP)
    areas = integrals.reshape(by_step).swapaxes(0, 1) @ basis.reshape(by_step).transpose(1, 2, 0)
    areas = areas.cumsum(axis=0)
    log_cdf = np.linalg.slogdet(areas - areas.swapaxes(1, 2))[1] / 2
    masses = np.diff(np.exp(log_cdf - log_cdf[-1]), prepend=0)
    roots = grid.reshape(_STEPS, -1).mean(axis=1)
    mean = masses @ roots
    return float(mean), float(np.sqrt(masses @ (roots - mean) ** 2))
