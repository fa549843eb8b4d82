"""Answers from one latent trait, with no classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from partita.core.plugins.base import parameter
from partita.core.simulation.design import Design, Simulated, numbered, ratings, shape, true_classes


@dataclass(frozen=True, kw_only=True)
class Trait(Design):
    """Normal items that share one normal trait, cut into ratings of equal width.

    `separation` is the correlation of any two items before they are cut.
    """

    name = "trait"

    n: int = 1000
    items: int = 8
    categories: int = 4
    separation: float = parameter(0.6, low=0, high=1)
    missing: float = parameter(0.0, low=0, high=0.99)

    def draw(self, rng: np.random.Generator) -> Simulated:
        n, items = shape(self.n, self.items)
        common = np.sqrt(self.separation) * rng.normal(size=n)
        columns = {}
        for name in numbered("item_", items):
            values = common + np.sqrt(1 - self.separation) * rng.normal(size=n)
            codes = ratings(values, self.categories)
            columns[name] = pd.arrays.IntegerArray(
                codes.astype(np.int16), rng.random(n) < self.missing
            )
        return Simulated(pd.DataFrame(columns), true_classes(np.zeros(n, np.int64)))
