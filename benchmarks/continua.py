"""Seeded data with classes and without. Each design draws its own number of items and loadings."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

Generator = np.random.Generator
Design = Callable[[Generator, int], tuple[np.ndarray, int]]
"""Gives the values of n rows, and the true number of classes."""


def sample(design: Design, n: int, seed: int, *, gaps: bool) -> tuple[pd.DataFrame, int]:
    """With gaps, each value is missing with probability 0.1."""
    rng = np.random.default_rng([2, seed, n])
    values, k = design(rng, n)
    frame = pd.DataFrame(values).add_prefix("item")
    return frame.mask(gaps & (rng.random(values.shape) < 0.1)), k


def _indicators(rng: Generator, traits: np.ndarray, each: tuple[int, int]) -> np.ndarray:
    """Standardised, with loadings from 0.5 to 0.85, and so many for each trait."""
    of_item = np.repeat(traits, rng.integers(*each, endpoint=True), axis=1)
    loadings = rng.uniform(0.5, 0.85, of_item.shape[1])
    return of_item * loadings + rng.normal(size=of_item.shape) * np.sqrt(1 - loadings**2)


def _rated(rng: Generator, values: np.ndarray, categories: int) -> np.ndarray:
    """Cut at uneven thresholds. These are not the items that the rivals assume."""
    steps = stats.norm.ppf(np.arange(1, categories) / categories)
    cuts = steps * rng.uniform(0.9, 1.4, (values.shape[1], 1))
    cuts += rng.normal(0, 0.35, (values.shape[1], 1))
    return (values[:, :, None] / values.std(axis=0)[:, None] > cuts).sum(axis=2) + 1


def _correlation(rng: Generator, size: int) -> np.ndarray:
    """Of no simple structure: a common part, and a random one."""
    parts = rng.normal(size=(size, size + 2))
    covariance = parts @ parts.T / (size + 2) + rng.uniform(0.3, 1.2)
    return covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))


def _members(rng: Generator, k: int, n: int) -> np.ndarray:
    """The largest class is up to twice the smallest."""
    shares = rng.uniform(1, 2, k)
    return rng.choice(k, n, p=shares / shares.sum())


def correlated_normal(rng: Generator, n: int) -> tuple[np.ndarray, int]:
    size = rng.integers(3, 8)
    return rng.multivariate_normal(np.zeros(size), _correlation(rng, size), n), 1


def skewed_group(rng: Generator, n: int) -> tuple[np.ndarray, int]:
    """Lognormal, gamma, Weibull and skew-normal columns; independent in one sample of three."""
    normal = correlated_normal(rng, n)[0]
    ranks = stats.norm.cdf(normal if rng.random() > 1 / 3 else rng.normal(size=normal.shape))
    shapes = [
        stats.lognorm(rng.uniform(0.3, 1)),
        stats.gamma(rng.uniform(1, 5)),
        stats.weibull_min(rng.uniform(1, 2)),
        stats.skewnorm(-rng.uniform(3, 8)),
    ]
    return np.column_stack([shapes[rng.integers(4)].ppf(each) for each in ranks.T]), 1


def bounded_scores(rng: Generator, n: int) -> tuple[np.ndarray, int]:
    """Whole scores from 0 to 50, with up to a quarter at the ceiling."""
    normal = _indicators(rng, rng.normal(size=(n, 1)), (3, 6))
    return (10 * normal + rng.uniform(30, 43, normal.shape[1])).round().clip(0, 50), 1


def one_trait_ratings(rng: Generator, n: int) -> tuple[np.ndarray, int]:
    return _rated(rng, _indicators(rng, rng.normal(size=(n, 1)), (6, 12)), rng.integers(3, 7)), 1


def one_trait_yes_no(rng: Generator, n: int) -> tuple[np.ndarray, int]:
    slopes = rng.uniform(0.9, 2.5, rng.integers(6, 15))
    logits = slopes * (rng.normal(size=(n, 1)) - rng.normal(0, 0.7, len(slopes)))
    return (logits > rng.logistic(size=logits.shape)).astype(int), 1


def _traits(rng: Generator, n: int, count: int) -> np.ndarray:
    shared = rng.uniform(0, 0.5)
    return rng.multivariate_normal(np.zeros(count), shared + (1 - shared) * np.eye(count), n)


def two_traits(rng: Generator, n: int) -> tuple[np.ndarray, int]:
    return _rated(rng, _indicators(rng, _traits(rng, n, 2), (4, 6)), rng.choice([2, 4, 5])), 1


def more_traits(rng: Generator, n: int) -> tuple[np.ndarray, int]:
    return _rated(rng, _indicators(rng, _traits(rng, n, rng.integers(3, 6)), (3, 4)), 5), 1


def on_a_line(rng: Generator, n: int, k: int, distance: float, items: int) -> np.ndarray:
    """Normal items. Neighbouring classes are that Mahalanobis distance apart."""
    direction = rng.uniform(0.7, 1.3, items)
    steps = (_members(rng, k, n)[:, None] - (k - 1) / 2) * distance
    return steps * direction / np.linalg.norm(direction) + rng.normal(size=(n, items))


def two_classes(rng: Generator, n: int) -> tuple[np.ndarray, int]:
    """Yes/no items or ratings, cut from normal ones 6 apart."""
    return _rated(rng, on_a_line(rng, n, 2, 6, rng.integers(8, 13)), rng.integers(2, 6)), 2


def unordered_classes(rng: Generator, n: int) -> tuple[np.ndarray, int]:
    """Each class has its own answer to each item, which it gives 7 times in 10 or by chance."""
    k, items = int(rng.integers(3, 5)), rng.integers(7, 11)
    own = np.array([rng.permutation(4)[:k] for _ in range(items)]).T[_members(rng, k, n)]
    return np.where(rng.random(own.shape) < 0.7, own, rng.integers(4, size=own.shape)) + 1, k


def correlated_profiles(rng: Generator, n: int) -> tuple[np.ndarray, int]:
    """Two to four normals with one correlation matrix, each pair a Mahalanobis distance 6 apart."""
    k, size = int(rng.integers(2, 5)), rng.integers(4, 7)
    corners = stats.ortho_group.rvs(size, random_state=rng)[:k] * 6 / np.sqrt(2)
    white = corners[_members(rng, k, n)] + rng.normal(size=(n, size))
    return white @ np.linalg.cholesky(_correlation(rng, size)).T, k


def ordered_classes(distance: float) -> Design:
    """Three classes on a line, and ten ratings of five points."""
    return lambda rng, n: (_rated(rng, on_a_line(rng, n, 3, distance, 10), 5), 3)
