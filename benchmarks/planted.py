"""Simulated data with known classes of rows, or known clusters of variables."""

import numpy as np
import pandas as pd


def planted(
    n: int,
    k: int,
    *,
    items: int = 0,
    measures: int = 0,
    noise_items: int = 0,
    noise_measures: int = 0,
    missing: float = 0.0,
    correlated: bool = False,
    seed: int = 0,
) -> pd.DataFrame:
    """Items have three answers, of which a class favours one. Classes differ in size."""
    rng = np.random.default_rng(seed)
    shares = np.arange(k) + k
    classes, columns = rng.choice(k, n, p=shares / shares.sum()), {}
    for j in range(items):
        favourites = rng.permutation(max(k, 3))[:k] % 3
        answers = np.where(rng.random(n) < 0.55, favourites[classes], rng.integers(3, size=n))
        columns[f"item{j}"] = answers
    values = rng.normal(size=(n, measures))
    for c in range(k):
        mixing = np.diag(rng.uniform(0.7, 1.3, measures))
        mixing += correlated * rng.normal(0, 0.2, mixing.shape)
        values[classes == c] = values[classes == c] @ mixing + rng.normal(size=measures)
    columns |= {f"measure{j}": values[:, j] for j in range(measures)}
    for j in range(noise_items):
        columns[f"noise_item{j}"] = rng.choice(3, n, p=rng.dirichlet([8] * 3))
    columns |= {f"noise_measure{j}": rng.normal(size=n) for j in range(noise_measures)}
    frame = pd.DataFrame(columns)
    return frame.mask(rng.random(frame.shape) < missing).dropna(how="all")


def scales(rows: int, variables: int, groups: int = 20) -> np.ndarray:
    """Variables that each follow one of `groups` factors."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, groups))[:, rng.integers(groups, size=variables)]
    return values + 1.5 * rng.normal(size=values.shape)
