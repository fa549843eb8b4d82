"""Simulated questionnaires and tables of counts, with the cluster of each column."""

import numpy as np
import pandas as pd

Planted = tuple[pd.DataFrame, np.ndarray]


def questionnaire(rng: np.random.Generator, factors: int) -> Planted:
    """Any size from 200 to 2,000 rows, with factors that correlate 0 to 0.6. 0 factors is noise.

    A scale has 4 to 10 items, or 6 to 40 if it is alone. They load 0.5 to 0.8, and 30% are
    reversed. 30% of the tables have yes/no items, and half lack 5% of the answers.
    """
    n, alike = rng.choice([200, 500, 1000, 2000]), rng.choice([0, 0.2, 0.4, 0.6])
    sizes = rng.integers(4, 11, factors) if factors > 1 else rng.integers(6, 41, 1)
    scale = np.repeat(np.arange(len(sizes)), sizes)
    p = len(scale)
    general, own = rng.normal(size=(n, 1)), rng.normal(size=(n, len(sizes)))
    traits = np.sqrt(alike) * general + np.sqrt(1 - alike) * own
    loadings = rng.uniform(0.5, 0.8, p) * rng.choice([1, -1], p, p=[0.7, 0.3]) * min(factors, 1)
    values = traits[:, scale] * loadings + rng.normal(size=(n, p)) * np.sqrt(1 - loadings**2)
    if rng.random() < 0.3:
        answers = 1.0 * (values > rng.uniform(-1, 1, p))
    else:
        answers = 1.0 + np.digitize(values + rng.uniform(-0.6, 0.6, p), [-1.3, -0.45, 0.45, 1.3])
    if rng.random() < 0.5:
        answers[rng.random(answers.shape) < 0.05] = np.nan
    return pd.DataFrame(answers).add_prefix("q"), scale


def species(rng: np.random.Generator) -> Planted:
    """Counts of 2 to 8 groups of species, each at home in its own sites. Rows have no names."""
    k, sites = rng.integers(2, 9), rng.choice([30, 60, 200])
    group = np.repeat(np.arange(k), rng.integers(3, 10, k))
    at_home = np.equal.outer(np.arange(sites) % k, group)
    means = np.where(at_home, 1, rng.choice([0, 0.05, 0.25])) * rng.choice([5, 20])
    means *= np.outer(rng.lognormal(0, 0.7, sites), rng.lognormal(0, 0.7, len(group)))
    return pd.DataFrame(rng.poisson(means)).add_prefix("species"), group


def ratings(rows: int, items: int, per_scale: int) -> pd.DataFrame:
    """Five-point items in unrelated scales of one size."""
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(rows, items // per_scale)).repeat(per_scale, axis=1)
    values = 0.65 * traits + 0.76 * rng.normal(size=traits.shape)
    return pd.DataFrame(1 + np.digitize(values, [-1.2, -0.4, 0.4, 1.2])).add_prefix("q")
