"""How often the default analysis recommends the true k, on fresh simulated surveys."""

from collections.abc import Iterator

import numpy as np

import partita
from benchmarks.harness import Row

SURVEYS = 100


def rows() -> Iterator[Row]:
    for name, separation in [("well-separated classes", 0.65), ("independent noise", 0.0)]:
        right = sum(_is_right(seed, separation) for seed in range(SURVEYS))
        work = f"the recommended k is the true one: {name}"
        detail = "n from 300 to 800, 6 to 10 items, 3 to 5 categories"
        detail += ", 2 to 5 classes" if separation else ""
        yield Row(work, f"{right} of {SURVEYS}", "≥ 95", right >= 95, detail)


def _is_right(seed: int, separation: float) -> bool:
    least, most = [300, 6, 3, 2], [800, 10, 5, 5]
    n, items, categories, k = np.random.default_rng(seed).integers(least, most, endpoint=True)
    shape = {"n": n, "items": items, "categories": categories, "k": k}
    data, _ = partita.simulate(seed=seed, separation=separation, missing=0.03, **shape)
    return partita.select_classes(data, no_store=True).recommended.k == (k if separation else 1)
