"""By simulation: the level and power of the test of k, variable selection, spurious classes."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

import partita
from benchmarks.harness import Row
from benchmarks.planted import planted

LEVEL = 0.05


def rows() -> Iterator[Row]:
    yield _level("8 items, 15% missing", 2, 400, items=8, missing=0.15)
    yield _level("4 items and 2 measurements", 1, 400, items=4, measures=2)
    yield _power()
    yield from _selection()
    yield _spurious("diagonal")
    yield _spurious("full")


def _study(frame: pd.DataFrame, **options: Any) -> Any:
    return partita.select_classes(frame, bootstrap=0, no_store=True, **options)


def _rejections(true_k: int, k: int, studies: int, **design: Any) -> int:
    """Each study has its own seed, or all would share their random numbers."""
    frames = enumerate(planted(200, true_k, seed=seed, **design) for seed in range(studies))
    ps = (_study(frame, k=k, blrt=19, seed=seed)[k].metrics["blrt_p"] for seed, frame in frames)
    return sum(p is not None and p <= LEVEL for p in ps)


def _level(name: str, k: int, studies: int, **design: Any) -> Row:
    rate = _rejections(k, k + 1, studies, **design) / studies
    margin = 2 * math.sqrt(LEVEL * (1 - LEVEL) / studies)
    return Row(
        f"the test rejects a true k = {k}: {name}",
        f"{rate:.1%}",
        f"5% ± {margin:.1%}",
        abs(rate - LEVEL) <= margin,
        f"{studies} studies of n = 200, default search, 19 samples; ± two standard errors",
    )


def _power() -> Row:
    rate = _rejections(3, 3, 50, items=8, missing=0.15) / 50
    work = "the test rejects k = 2 where 3 is true: 8 items, 15% missing"
    return Row(work, f"{rate:.0%}", "≥ 80%", rate >= 0.8, "50 studies of n = 200")


def _selection() -> Iterator[Row]:
    studies, design = 30, {"items": 6, "noise_items": 12, "noise_measures": 4, "missing": 0.05}
    dropped = kept = right = right_without = 0
    for seed in range(studies):
        frame = planted(400, 3, seed=seed, **design)
        study = _study(frame, k="1-4", select_variables=True)
        noise = [name.startswith("noise") for name in study[3].run.own.artifacts["kept"]]
        dropped, kept = dropped + 16 - sum(noise), kept + noise.count(False)
        right += _best_k(study) == 3
        right_without += _best_k(_study(frame, k="1-4")) == 3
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
        sum(_best_k(_study(f, k="1-3", set={"covariance": covariance})) == 1 for f in frames) / 100
    )
    work = f"BIC finds one class in one normal population, {covariance} covariance"
    return Row(work, f"{share:.0%}", "≥ 95%", share >= 0.95, "100 studies of 60 × 3, k = 1 to 3")


def _best_k(study: Any) -> int:
    return int(study.table.query("degenerate == 0").sort_values("bic").k.iloc[0])
