"""How often the default analysis recommends the true k, on fresh simulated surveys."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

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
    yield from _of_overlapping()


def _of_overlapping() -> Iterator[Row]:
    """Here BIC itself often misses, and the rule may only take classes away."""
    by_bic = kept = same = 0
    for seed in range(SURVEYS):
        data, k = overlapping(seed)
        options = {"starts": 16, "check_samples": 0, "no_store": True}
        staged = partita.select_classes(data, **options)
        whole = partita.select_classes(data, k="1-10", bootstrap=0, **options)
        best, best_of_all = (each.table.k[each.table.bic.idxmin()] for each in (staged, whole))
        by_bic += int(best == k)
        kept += int(best == k == staged.recommended.k)
        same += int(best == best_of_all)
    detail = "n from 200 to 3,000, 6 to 10 items, 2 to 5 classes; half have 15% missing"
    work = "the rule keeps a true k that BIC finds: overlapping classes"
    yield Row(work, f"{kept} of {by_bic}", "≥ 80%", kept >= 0.8 * by_bic, detail)
    work = "the default range holds the best BIC of k = 1 to 10"
    yield Row(work, f"{same} of {SURVEYS}", "≥ 99", same >= 99, detail)


def overlapping(seed: int) -> tuple[pd.DataFrame, int]:
    rng = np.random.default_rng(seed)
    n, k = round(200 * 15 ** rng.random()), int(rng.integers(2, 6))
    shape = {"n": n, "k": k, "items": int(rng.integers(6, 11)), "categories": 3}
    separation, missing = rng.uniform(0.3, 0.5), 0.15 * (seed % 2)
    return partita.simulate(seed=seed, separation=separation, missing=missing, **shape)[0], k


def _is_right(seed: int, separation: float) -> bool:
    least, most = [300, 6, 3, 2], [800, 10, 5, 5]
    n, items, categories, k = np.random.default_rng(seed).integers(least, most, endpoint=True)
    shape = {"n": n, "items": items, "categories": categories, "k": k}
    data, _ = partita.simulate(seed=seed, separation=separation, missing=0.03, **shape)
    return partita.select_classes(data, no_store=True).recommended.k == (k if separation else 1)
