from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import partita
from partita.core.trees.similarity.coefficient import similarity_of


@dataclass(frozen=True)
class Correlation(partita.Coefficient):
    name = "correlation"
    power: int = 1

    def pair(self, x, y):
        return np.corrcoef(x, y)[0, 1] ** self.power


@pytest.mark.parametrize(("power", "expected"), [(1, [1, 1, 1]), (2, [1, -1, 1])])
def test_an_outside_coefficient_reverses_items_only_if_it_ignores_signs(power, expected):
    rng = np.random.default_rng(0)
    traits = (rng.normal(size=(200, 1)) + rng.normal(0, 0.5, (200, 3))) * [1, -1, 1]
    frame = pd.DataFrame(np.digitize(traits, [-1, 0, 1]) + 1.0, columns=list("abc"))
    frame["a"] = frame["a"].replace(4, 5)
    frame.iloc[::9, 0] = np.nan
    found = similarity_of(partita.read_table(frame), Correlation(power))
    assert list(found.directions([0, 1, 2])) == expected
