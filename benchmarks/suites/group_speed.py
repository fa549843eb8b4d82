"""Fits of several groups beside our plain fit of the same rows: 64 starts, one thread, CPU time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from benchmarks.harness import Row, cpu_timed, data_file, within
from partita.api.estimators import compute
from partita.core.classes.plan import ClassPlan
from partita.core.plugins.registry import installed_plugins
from partita.core.reading import read_table

SETS = [
    ("studies/gss08.csv", "DEFECT", "NOMORE", "DEGREE", 3),
    ("election.csv", "MORALG", "INTELB", "GENDER", 3),
    ("bfi.csv", "A1", "O5", "education", 5),
]


def rows() -> Iterator[Row]:
    for file, first, last, by, k in SETS:
        frame = pd.read_csv(data_file(file)).dropna(subset=[by])
        frame = frame.loc[:, first:last].join(frame[by])
        plain = fit_seconds(frame.drop(columns=by), k=k)
        name = f"{file.split('/')[-1].removesuffix('.csv')} by {by}, k = {k}"
        for work, options in (
            ("equal items", {"invariance": "full"}),
            ("one item free", {"free": first}),
            ("all items free", {"invariance": "none"}),
        ):
            yield within(f"{name}, {work}", fit_seconds(frame, k=k, by=by, **options), plain, 3)


def fit_seconds(frame: pd.DataFrame, **options: Any) -> float:
    """From the DataFrame to the fit, without indices or tests; the least of five."""
    plan = ClassPlan(starts=64, tol=1e-8, **options)

    def fit() -> None:
        table = read_table(frame, extras=plan.extra_columns())
        (spec,) = plan.grid(table, installed_plugins())
        compute(table, replace(spec, indices=()), 1)

    return cpu_timed(fit, 5)[0]
