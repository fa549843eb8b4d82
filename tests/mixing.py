"""Tables with planted classes, and fits to them."""

import json

import numpy as np
import pandas as pd

from partita.core.classes.estimation.spec import ClassSpec
from partita.core.reading import table_as_given

KINDS = {"c": "nominal", "x": "continuous", "n": "count"}


def planted(columns, n=200, k=2, missing=0.0, seed=0, noise=""):
    """A letter for each column: c categories, x measurements, n counts. `noise` has no classes."""
    rng = np.random.default_rng(seed)
    classes, frame = rng.integers(k, size=n), {}
    for j, letter in enumerate(columns + noise):
        level = (classes + j) % k if j < len(columns) else np.zeros(n, int)
        values = {
            "c": np.where(rng.random(n) < 0.7, level % 3, rng.integers(3, size=n)),
            "x": 10 * j + (j + 1) * rng.normal(2.5 * level),
            "n": rng.poisson(1 + 5 * level),
        }[letter]
        is_lost = (rng.random(n) < missing) & (j > 0)
        frame[f"{letter}{j}"] = np.where(is_lost, np.nan, values)
    return pd.DataFrame(frame)


def types_of(frame):
    return {name: KINDS[name[0]] for name in frame}


def table_of(frame, weights=None):
    return table_as_given(frame, weights, types_of(frame))


def fitted(table, model, k=2, **options):
    return ClassSpec(model=model, k=k, **options).fit(table)[0]


def reference(shared, topic):
    return json.loads((shared / "reference" / "mixtures.json").read_text())[topic]


def partition(case):
    return np.array([int(digit) - 1 for digit in case["partition"]])
