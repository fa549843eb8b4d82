"""The mean and variance of a coefficient over shuffles, from few of them, by control variates.

Shuffle y, and take the correlations T of a few orthonormal scores of x with those of y. Over all
shuffles, √(n − 1) T has mean 0 and unit covariance, exactly, and is nearly normal. Most
coefficients are nearly a function of T: Pearson's r is linear in it, and χ² and distance
correlation are close to sums of its squares. So the coefficient is regressed on a few functions of
T whose moments are known, and only the rest is left to chance.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from partita.core.numerics.arrays import Floats, Ints

FOR_A_LINE = 12
"""Shuffles that show whether a coefficient is linear in Pearson's or Spearman's."""
FEWEST_VALUES = 4
"""Fewer distinct values may lie on a line by chance."""
_FEWEST_IF_RARE = 20
_STAGES = (40, 48, 56, 64, 80, 96, 128, 192, 280)
_WAVES, _BINS, _NORMAL_DRAWS = 6, 32, 2048
_LINEAR = 3
_MARGIN = 1.25
"""Stopping when an estimate of the noise is low favours low estimates."""
_EXACT = 1e-12
_MOST_SKEWNESS, _MOST_KURTOSIS = 0.25, 0.25


class Scores(NamedTuple):
    """Orthonormal centred scores of a variable: its slowest waves, then its values and ranks."""

    basis: Floats
    """(rows, d), where d is at most 8, and less than the number of distinct values."""
    lines: Floats
    """(2, d): the standardised values and ranks in that basis."""
    weights: Floats
    """(d,): each wave's part in the distances between values, and then zeros."""
    skewness: float
    kurtosis: float
    """The largest of the values' and the ranks', without signs."""

    @classmethod
    def of(cls, values: Floats) -> "Scores":
        plain = np.array([standardised(values), standardised(ranks(values))])
        waves, weights = _waves(values)
        scores = list(waves)
        for rest in plain:
            for known in scores * 2:  # twice, against rounding
                rest = rest - (rest @ known) * known
            if (length := np.linalg.norm(rest)) > 1e-7:
                scores.append(rest / length)
        basis, n = np.array(scores).reshape(-1, len(values)).T.copy(), len(values)
        skewness, kurtosis = n**0.5 * (plain**3).sum(axis=1), n * (plain**4).sum(axis=1) - 3
        weights = np.concatenate([weights, np.zeros(len(scores) - len(weights))])
        return cls(basis, plain @ basis, weights, np.abs(skewness).max(), np.abs(kurtosis).max())


def _waves(values: Floats) -> tuple[Floats, Floats]:
    """The principal coordinates of the distance |a − b|, on bins, with relative eigenvalues."""
    distinct, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(counts) > _BINS:
        # Both by rank and by value, or a long tail would be one bin.
        bins = (np.cumsum(counts) - counts / 2) * _BINS // len(values)
        bins += (distinct - distinct[0]) * _BINS // np.ptp(distinct)
        position = np.unique(bins, return_inverse=True)[1][position]
        counts = np.bincount(position)
    means, root = np.bincount(position, standardised(values)) / counts, np.sqrt(counts)
    centring = np.eye(len(root)) - np.outer(root, root) / len(values)
    kernel = centring @ (-np.abs(means[:, None] - means) * np.outer(root, root)) @ centring
    weights, vectors = np.linalg.eigh(kernel)
    kept = np.flatnonzero(weights > 1e-6 * weights[-1])[::-1][:_WAVES]
    waves = vectors[:, kept] * np.where(vectors[0, kept] > 0, -1, 1) / root[:, None]
    return waves[position].T, weights[kept] / weights[-1]


def ranks(values: Floats) -> Floats:
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[position])


def standardised(values: Floats) -> Floats:
    """Centred and of length 1, or all 0."""
    centred = values - values.mean()
    return centred / np.linalg.norm(centred) if np.ptp(values) else np.zeros(len(values))


def line_moments(null: Floats, r: Floats, n: int) -> tuple[Floats, Floats]:
    """Exact moments of each column of `null` that is linear in that of `r`; else NaN."""
    centred, r_centred = null - null.mean(axis=0), r - r.mean(axis=0)
    slope = (centred * r_centred).sum(axis=0) / np.maximum((r_centred**2).sum(axis=0), 1e-300)
    spread = (centred**2).sum(axis=0)
    is_line = ((centred - slope * r_centred) ** 2).sum(axis=0) < _EXACT * spread
    is_line &= _distinct(r) >= FEWEST_VALUES
    is_line &= (r.min(axis=0) < 0) & (r.max(axis=0) > 0)  # or |r| would pass
    mean = null.mean(axis=0) - slope * r.mean(axis=0)
    return np.where(is_line, mean, np.nan), np.where(is_line, slope**2 / (n - 1), np.nan)


def controlled_moments(
    x: Scores, y: Scores, shuffles: Iterator[tuple[Ints, float]], most: int
) -> tuple[float, float]:
    """Take shuffles until the sd is surer than `most` plain ones would make it, or take `most`.

    Each is an order of y with the coefficient's value.
    """
    n = len(x.basis)
    null: list[float] = []
    products: list[Floats] = []

    def shuffle_until(count: int) -> None:
        for order, value in islice(shuffles, count - len(null)):
            null.append(value)
            products.append(x.basis.T @ y.basis.take(order, axis=0))

    shuffle_until(min(FOR_A_LINE, most))
    if not np.isfinite(null).all():
        return np.nan, np.nan
    r = np.einsum("ma,sab,mb->sm", x.lines, np.array(products), y.lines)
    for mean, variance in zip(*line_moments(np.array(null)[:, None], r, n), strict=True):
        if np.isfinite(mean):
            return mean, variance
    if not (x.basis.size and y.basis.size):  # a constant, so every order gives the same
        return null[0], 0.0
    # T's own skewness and excess kurtosis, to the first order in 1/n.
    is_normal = x.skewness * y.skewness / n**0.5 < _MOST_SKEWNESS and (
        (x.kurtosis * y.kurtosis + 6) / n < _MOST_KURTOSIS
    )
    known = _controls(_normal_draws(*products[0].shape), x, y)
    centre, axes = _whitening(known if is_normal else known[:, :_LINEAR])
    for count in (*(stage for stage in _STAGES if stage < most), most):
        shuffle_until(count)
        if not np.isfinite(null).all():
            return np.nan, np.nan
        seen = _controls(np.array(products) * (n - 1) ** 0.5, x, y)[:, : len(centre)]
        mean, variance, worth = _regression(np.array(null), (seen - centre) @ axes)
        # With rare answers there are few values, and the shuffles may not have met them all.
        is_covered = is_normal or _distinct(np.array(null)) >= _FEWEST_IF_RARE or worth > 1 / _EXACT
        if is_covered and worth > _MARGIN * most:
            return mean, variance
    return (mean, variance) if worth > len(null) else (float(np.mean(null)), float(np.var(null)))


def _distinct(values: Floats) -> Ints:
    """How many values each column has, apart from rounding."""
    gaps = np.diff(np.sort(values, axis=0), axis=0)
    return np.asarray(1 + (gaps > 1e-9 * np.abs(values).max(axis=0)).sum(axis=0))


def _controls(t: Floats, x: Scores, y: Scores) -> Floats:
    """Functions of each shuffle's (d, e) scaled correlations: the linear ones, then even ones."""
    flat, both = t.reshape(len(t), -1), np.outer(x.weights, y.weights)
    alike = np.sqrt(both) * np.eye(*both.shape)
    forms = np.array([*map(np.outer, x.lines, y.lines), alike])
    linear = flat @ forms.reshape(_LINEAR, -1).T
    sums = flat**2 @ np.column_stack([both.ravel(), both.ravel() > 0])
    r = linear[:, :2]
    return np.column_stack([linear, r**2, np.abs(r), sums, np.sqrt(sums)])


@cache
def _normal_draws(d: int, e: int) -> Floats:
    """Evenly spread draws of T's limit (a Kronecker sequence), with exact second moments."""
    from scipy.special import ndtri

    primes = [p for p in range(2, 320) if all(p % q for q in range(2, p))][: d * e]
    draws = ndtri(np.outer(np.arange(_NORMAL_DRAWS) + 0.5, np.sqrt(primes)) % 1)
    # Cholesky's factor leaves the first coordinates, which matter most, nearly as they are.
    root = np.linalg.cholesky(draws.T @ draws / len(draws))
    return np.asarray(np.linalg.solve(root, draws.T).T).reshape(-1, d, e)


def _whitening(known: Floats) -> tuple[Floats, Floats]:
    """The controls' means, and axes along which they have unit covariance, none redundant."""
    is_linear = np.arange(known.shape[1]) < _LINEAR
    centre = np.where(is_linear, 0, known.mean(axis=0))
    # T is symmetric about 0, so the linear controls are uncorrelated with the even ones.
    covariance = (known - centre).T @ (known - centre) * (is_linear[:, None] == is_linear)
    values, vectors = np.linalg.eigh(covariance / len(known))
    kept = values > 1e-10 * values[-1]
    return centre, vectors[:, kept] / np.sqrt(values[kept])


def _regression(null: Floats, controls: Floats) -> tuple[float, float, float]:
    """The mean, the variance, and how many plain shuffles would give a variance as sure.

    The controls have mean 0 and unit covariance over all shuffles.
    """
    design = np.column_stack([np.ones(len(null)), controls])
    inverse = np.linalg.pinv(design)
    fit = inverse @ null
    leverage = np.minimum((design * inverse.T).sum(axis=1), 1 - 1e-6)
    residuals = null - design @ fit
    squares = residuals**2 / (1 - leverage)
    # Noise in the slopes would count as explained variance.
    variance = fit[1:] @ fit[1:] - (inverse[1:] ** 2 @ squares).sum() + squares.mean()
    if variance <= 0 or _distinct(null) < FEWEST_VALUES:
        return fit[0], variance, 0.0
    influence = 2 * (fit[1:] @ inverse[1:]) * residuals / (1 - leverage)
    influence += (squares - squares.mean()) / len(null)
    centred = null - null.mean()
    plain = max((centred**4).mean() / (centred**2).mean() ** 2 - 1, 2) * variance**2
    return fit[0], variance, plain / max(influence @ influence, 1e-300)
