"""Measurements from normal classes, within which they may correlate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from partita.core.numerics.arrays import Floats
from partita.core.parsing import whole_number
from partita.core.plugins.base import parameter
from partita.core.simulation.design import (
    SHARE,
    Design,
    Simulated,
    TrueValues,
    numbered,
    shape,
    true_classes,
)

_FARTHEST = 6.0


@dataclass(frozen=True, kw_only=True)
class Profiles(Design):
    """k equally likely normal classes, in which any two items correlate by `correlation`.

    Within a class each variance is 1. The Mahalanobis distance between any two classes is
    6 × `separation`, whatever the correlation.
    """

    name = "profiles"

    n: int = 500
    k: int = 3
    items: int = 6
    separation: float = parameter(0.6, low=0, high=1)
    correlation: float = parameter(0.3, low=0, high=0.99)
    missing: float = parameter(0.0, low=0, high=0.99)

    def draw(self, rng: np.random.Generator) -> Simulated:
        n, items = shape(self.n, self.items, least_rows=3)
        labels = rng.integers(whole_number(self.k, "k", 1, items), size=n)
        values = self._means()[labels] + rng.standard_normal((n, items)) @ self._root().T
        values[rng.random((n, items)) < self.missing] = np.nan
        return Simulated(pd.DataFrame(values, columns=numbered("x", items)), true_classes(labels))

    def true_values(self, rng: np.random.Generator) -> TrueValues:
        found = {SHARE: np.full(self.k, 1 / self.k)}
        for name, means in zip(numbered("x", self.items), self._means().T, strict=True):
            found |= {(name, "mean"): means, (name, "variance"): np.ones(self.k)}
        return found

    def _root(self) -> Floats:
        within = self.correlation + (1 - self.correlation) * np.eye(self.items)
        return np.asarray(np.linalg.cholesky(within), np.float64)

    def _means(self) -> Floats:
        """Cosine waves over the items, which are orthogonal, so that all are equally far apart."""
        waves = np.cos(np.pi * np.outer(range(self.k), np.arange(self.items) + 0.5) / self.items)
        waves /= np.linalg.norm(waves, axis=1, keepdims=True)
        means = _FARTHEST * self.separation / np.sqrt(2) * (waves - waves.mean(axis=0))
        return np.asarray(means @ self._root().T)
