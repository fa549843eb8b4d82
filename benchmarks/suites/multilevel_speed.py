"""Classes of groups beside our plain fit of the same rows: 64 starts, one thread, CPU time."""

from collections.abc import Iterator

import pandas as pd

import partita
from benchmarks.harness import Row, data_file, within
from benchmarks.suites.group_speed import fit_seconds


def rows() -> Iterator[Row]:
    small, large = (
        partita.simulate("multilevel", n=50 * groups, groups=groups, items=12, group_classes=3).data
        for groups in (100, 1000)
    )
    nested = {"k": 3, "group": "school", "group_classes": 3}
    of_small, of_large = fit_seconds(small, **nested), fit_seconds(large, **nested)
    for name, frame, own in (("100", small, of_small), ("1,000", large, of_large)):
        plain = fit_seconds(frame.drop(columns="school"), k=3)
        yield within(f"{name} schools of 50, 3 classes of each", own, plain, 3)
    yield within("ten times the schools", of_large, of_small, 12)
    yield from _of_tobacco()


def _of_tobacco() -> Iterator[Row]:
    frame = pd.read_csv(data_file("studies/nyts18.csv"))
    items, nested = frame.filter(regex="^E"), {"k": 3, "group": "SCH_ID", "group_classes": 2}
    own = fit_seconds(items.join(frame["SCH_ID"]), **nested)
    yield within("nyts18, 3 classes in 2 of schools", own, fit_seconds(items, k=3), 3)
    logit = {"covariates": "SEX,SCH_LEV", "covariate_method": "one-step"}
    plain = fit_seconds(frame.drop(columns="SCH_ID"), k=3, **logit)
    yield within("the same, both with covariates", fit_seconds(frame, **nested, **logit), plain, 3)
