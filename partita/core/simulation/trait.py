"""Answers from one latent trait, with no classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from partita.core.parsing import whole_number
from partita.core.simulation.design import Design, Simulated, numbered, shape, true_classes


@dataclass(frozen=True, kw_only=True)
class Trait(Design):
    """Normal items that share one normal trait, cut into ratings of equal width.

    `separation` is the correlation of any two items before they are cut.
    """

    n: int = 1000
    items: int = 8
    categories: int = 4
    separation: float = 0.6
    missing: float = 0.0

    def draw(self, rng: np.random.Generator) -> Simulated:
        n, items = shape(self.n, self.items)
        categories = whole_number(self.categories, "categories", 2, 100)
        cuts = np.linspace(-2, 2, categories + 1)[1:-1]
        common = np.sqrt(self.separation) * rng.normal(size=n)
        columns = {}
        for name in numbered("item_", items):
            codes = (
                np.digitize(common + np.sqrt(1 - self.separation) * rng.normal(size=n), cuts) + 1
            )
            columns[name] = pd.arrays.IntegerArray(
                codes.astype(np.int16), rng.random(n) < self.missing
            )
        return Simulated(pd.DataFrame(columns), true_classes(np.zeros(n, np.int64)))
