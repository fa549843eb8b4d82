"""Whether `dependent="auto"` finds a planted pair, and leaves clean data alone.

Each data set has its own probabilities, and 5% of its answers are missing. In a planted one, 40%
of the respondents give one item's answer to another too.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import partita
from benchmarks.harness import Row

SETS, LEAST = 100, 90
DESIGNS = {(2, 6, 2, 1_000): None, (3, 10, 3, 1_000): 3}
"""By classes, items, categories and respondents: the k to ask for, or None to have it chosen."""


def rows() -> Iterator[Row]:
    for design in DESIGNS:
        name = "{} classes, {} items of {} categories, n = {:,}".format(*design)
        name += ", k given" if DESIGNS[design] else ", k chosen"
        for copied, aim in ((0.4, "finds just the planted pair"), (0.0, "adds no pair")):
            found = [_outcome(design, copied, seed) for seed in range(SETS)]
            right, right_k = np.sum(found, axis=0)
            measured, detail = f"{right} of {SETS}", f"the right k in {right_k}"
            yield Row(f"auto {aim}: {name}", measured, f"≥ {LEAST}", right >= LEAST, detail)


def _outcome(design: tuple[int, int, int, int], copied: float, seed: int) -> tuple[bool, bool]:
    (k, items, categories, n), rng = design, np.random.default_rng([*design, seed])
    favourite = (np.arange(k)[:, None] + rng.integers(categories, size=items)) % categories
    classes, strength = rng.integers(k, size=n), rng.uniform(0.45, 0.75, (k, items))
    is_typical = rng.random((n, items)) < strength[classes]
    codes = np.where(is_typical, favourite[classes], rng.integers(categories, size=(n, items)))
    first, second = np.sort(rng.choice(items, 2, replace=False))
    codes[:, second] = np.where(rng.random(n) < copied, codes[:, first], codes[:, second])
    frame = pd.DataFrame(codes).add_prefix("q").mask(rng.random(codes.shape) < 0.05)
    study = partita.select_classes(
        frame, k=DESIGNS[design], dependent="auto", bootstrap=0, jobs=1, no_store=True
    )
    assert study.recommended is not None
    params = study.recommended.run.params
    return params.get("dependent") == (f"q{first}+q{second}" if copied else None), params["k"] == k
