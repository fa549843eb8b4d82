"""Classes of groups beside our plain fit of the same rows: 64 starts, one thread, CPU time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

import partita
from benchmarks.harness import Row, cpu_timed, data_file, within
from partita.api.estimators import compute
from partita.core.classes.plan import ClassPlan
from partita.core.plugins.registry import installed_plugins
from partita.core.reading import read_table


def rows() -> Iterator[Row]:
    small, large = (
        partita.simulate("multilevel", n=50 * groups, groups=groups, items=12, group_classes=3).data
        for groups in (100, 1000)
    )
    nested = {"k": 3, "group": "school", "group_classes": 3}
    of_small, of_large = _seconds(small, **nested), _seconds(large, **nested)
    for name, frame, own in (("100", small, of_small), ("1,000", large, of_large)):
        plain = _seconds(frame.drop(columns="school"), k=3)
        yield within(f"{name} schools of 50, 3 classes of each", own, plain, 3)
    yield within("ten times the schools", of_large, of_small, 12)
    yield from _of_tobacco()


def _of_tobacco() -> Iterator[Row]:
    frame = pd.read_csv(data_file("studies/nyts18.csv"))
    items, nested = frame.filter(regex="^E"), {"k": 3, "group": "SCH_ID", "group_classes": 2}
    own = _seconds(items.join(frame["SCH_ID"]), **nested)
    yield within("nyts18, 3 classes in 2 of schools", own, _seconds(items, k=3), 3)
    logit = {"covariates": "SEX,SCH_LEV", "covariate_method": "one-step"}
    plain = _seconds(frame.drop(columns="SCH_ID"), k=3, **logit)
    yield within("the same, both with covariates", _seconds(frame, **nested, **logit), plain, 3)


def _seconds(frame: pd.DataFrame, **options: Any) -> float:
    """From the DataFrame to the fit, without indices or tests; the least of three."""
    plan = ClassPlan(starts=64, tol=1e-8, **options)

    def fit() -> None:
        table = read_table(frame, extras=plan.extra_columns())
        (spec,) = plan.grid(table, installed_plugins())
        compute(table, replace(spec, indices=()), 1)

    return cpu_timed(fit, 3)[0]
