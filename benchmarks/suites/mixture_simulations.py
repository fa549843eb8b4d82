"""By simulation: variable selection, and spurious classes in one normal population."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

import partita
from benchmarks.harness import Row
from benchmarks.planted import planted


def rows() -> Iterator[Row]:
    yield from _selection()
    yield _spurious("diagonal")
    yield _spurious("full")


def study_of(frame: pd.DataFrame, **options: Any) -> Any:
    return partita.select_classes(frame, bootstrap=0, no_store=True, **options)


def _selection() -> Iterator[Row]:
    studies, design = 30, {"items": 6, "noise_items": 12, "noise_measures": 4, "missing": 0.05}
    dropped = kept = right = right_without = 0
    for seed in range(studies):
        frame = planted(400, 3, seed=seed, **design)
        study = study_of(frame, k="1-4", select_variables=True)
        noise = [name.startswith("noise") for name in study[3].run.own.artifacts["kept"]]
        dropped, kept = dropped + 16 - sum(noise), kept + noise.count(False)
        right += _best_k(study) == 3
        right_without += _best_k(study_of(frame, k="1-4")) == 3
    detail = f"{studies} studies of n = 400: 6 items that separate 3 classes, 16 columns of noise"
    for work, share in [
        ("selection drops the noise columns", dropped / 16 / studies),
        ("selection keeps the real items", kept / 6 / studies),
    ]:
        yield Row(work, f"{share:.1%}", "≥ 95%", share >= 0.95, detail)
    without = f"{right_without / studies:.0%} without selection"
    yield Row(
        "BIC then finds k = 3", f"{right / studies:.0%}", "≥ 90%", right >= 0.9 * studies, without
    )


def _spurious(covariance: str) -> Row:
    frames = (planted(60, 1, measures=3, seed=seed).round(2) for seed in range(100))
    share = (
        sum(_best_k(study_of(f, k="1-3", set={"covariance": covariance})) == 1 for f in frames)
        / 100
    )
    work = f"BIC finds one class in one normal population, {covariance} covariance"
    return Row(work, f"{share:.0%}", "≥ 95%", share >= 0.95, "100 studies of 60 × 3, k = 1 to 3")


def _best_k(study: Any) -> int:
    return int(study.table.query("degenerate == 0").sort_values("bic").k.iloc[0])
