"""Ordinal items and dependent pairs beside our plain fit: 64 starts, one thread, CPU time."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

import partita
from benchmarks.harness import Row, data_file, median_cpu_seconds, within

CASES = [
    ("studies/hads.csv", "item1", "item14", 3),
    ("election.csv", "MORALG", "INTELB", 3),
    ("election.csv", "MORALG", "INTELB", 6),
    ("bfi.csv", "A1", "O5", 5),
    ("studies/hivtests.csv", "V1", "V4", 2),
]


def rows() -> Iterator[Row]:
    for file, first, last, k in CASES:
        items = pd.read_csv(data_file(file)).loc[:, first:last].dropna(how="all")
        items = items.rank(method="dense").astype("Int64")
        models: dict[str, dict[str, Any]] = {"a pair": {"dependent": "+".join(items.columns[1:3])}}
        if items.nunique().max() > 2:
            for link in ("adjacent", "cumulative"):
                models[f"{link} links"] = {"model": "ordinal", "set": {"link": link}}
        plain = _seconds(items, k)
        for name, options in models.items():
            work = f"{file}, k = {k}, {name}, against our plain fit"
            yield within(work, _seconds(items, k, **options), plain, 3)


def _seconds(items: pd.DataFrame, k: int, **options: Any) -> float:
    """From the DataFrame to the fitted estimator; the median of five."""
    model = partita.LatentClasses(k, starts=64, tol=1e-8, jobs=1, **options)
    return median_cpu_seconds(lambda: model.fit(items))
