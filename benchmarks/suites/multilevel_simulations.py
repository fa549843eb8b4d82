"""By simulation: how often both numbers of classes are found, intervals hold the truth, and schools
that differ by degree are taken for classes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import expit, softmax

import partita
from benchmarks.harness import Row

OPTIONS: dict[str, Any] = {"group": "school", "check_samples": 0, "no_store": True, "jobs": 1}
CLEAR: list[dict[str, Any]] = [
    {"k": 2, "group_classes": 2, "n": 750, "groups": 30, "items": 5, "categories": 2},
    {"k": 3, "group_classes": 1, "n": 800, "groups": 40, "items": 6, "categories": 3},
    {"k": 3, "group_classes": 2, "n": 1000, "groups": 50, "items": 6, "missing": 0.1},
    {"k": 3, "group_classes": 3, "n": 900, "groups": 60, "items": 6, "categories": 3},
]
YES = np.repeat([[0.85, 0.85, 0.85], [0.85, 0.15, 0.15], [0.15, 0.15, 0.85]], 2, axis=1)
SHARES, MIXES = np.array([0.6, 0.4]), np.array([[0.6, 0.25, 0.15], [0.2, 0.3, 0.5]])
SLOPES, GROUP_SLOPES = np.array([0, 0.5, -0.4]), np.array([0, 0.8])
SCHOOLS, PUPILS = 80, 20


def rows() -> Iterator[Row]:
    yield from coverage(200)
    yield from right_numbers(100)
    yield continua(100)


def right_numbers(count: int) -> Iterator[Row]:
    right, margins = 0, []
    for seed in range(count):
        design = CLEAR[seed % len(CLEAR)]
        data = partita.simulate("multilevel", seed=seed, **design).data
        fit = partita.select_classes(data, group_classes="1-4", **OPTIONS).recommended
        assert fit is not None
        right += all(fit.run.params[name] == design[name] for name in ("k", "group_classes"))
        if design["group_classes"] > 1:
            margins.append(fit.metrics.get("group_margin") or 0)
    kinds = sum(margin > 0 for margin in margins)
    detail = (
        f"four designs in turn; classes of schools beat a continuum in {kinds} of {len(margins)}"
    )
    yield Row("both numbers right", f"{right} of {count}", "≥ 90%", right >= 0.9 * count, detail)


def continua(count: int) -> Row:
    kinds = 0
    for seed in range(count):
        rng, school = np.random.default_rng([2, seed]), np.arange(SCHOOLS).repeat(PUPILS)
        labels = rng.random(len(school)) < expit(rng.normal(size=SCHOOLS))[school]
        data = _answers(2 * labels, school, rng)
        fit = partita.select_classes(data, k=2, group_classes="1-3", **OPTIONS)[2]
        kinds += (fit.metrics.get("group_margin") or 0) > 0
    work = "a normal effect of schools is not called classes of schools"
    return Row(work, f"{count - kinds} of {count}", "≥ 95%", kinds <= 0.05 * count)


def coverage(count: int) -> Iterator[Row]:
    hits = defaultdict(list)
    for seed in range(count):
        found, classes, kinds = _fitted(seed, has_effects=False)
        is_share = found["mixes"]["class"].isna()
        hits["shares of schools"] += _holds(found["mixes"][is_share], SHARES[kinds])[:1]
        hits["mixes"] += _holds(found["mixes"][~is_share], MIXES[np.ix_(kinds, classes)])
        found, classes, kinds = _fitted(seed, has_effects=True)
        for name, table, slopes in (
            ("pupils' odds ratios", "odds_ratios", SLOPES[classes]),
            ("schools' odds ratios", "group_odds_ratios", GROUP_SLOPES[kinds]),
        ):
            hits[name] += _holds(found[table], np.exp(slopes[1:] - slopes[0]))
    for name, each in hits.items():
        share, detail = float(np.mean(each)), f"{len(each):,} intervals in {count} samples"
        yield Row(f"coverage of {name}", f"{share:.1%}", "93–97%", 0.93 <= share <= 0.97, detail)


def _fitted(seed: int, *, has_effects: bool) -> tuple[Any, Any, Any]:
    """The tables, and at each level the true class behind each fitted one."""
    rng, school = np.random.default_rng([seed, has_effects]), np.arange(SCHOOLS).repeat(PUPILS)
    w, x = rng.normal(size=(SCHOOLS, 1)), rng.normal(size=(len(school), 1))
    kind = _drawn(np.log(SHARES) + GROUP_SLOPES * w * has_effects, rng)
    data = _answers(
        _drawn(np.log(MIXES)[kind[school]] + SLOPES * x * has_effects, rng), school, rng
    )
    options: dict[str, Any] = {"k": 3, "group_classes": 2, "bootstrap": 0, "starts": 8} | OPTIONS
    if has_effects:
        data = data.assign(x=x, w=w[school])
        options |= {"covariates": "x", "covariate_method": "one-step", "group_covariates": "w"}
    fit = partita.select_classes(data, **options)[3]
    classes = _matching(fit.profiles.to_numpy()[1::2].T, YES)
    kinds = _matching(fit.run.own.artifacts["group_class_mixes"], MIXES[:, classes])
    return fit.findings, classes, kinds


def _drawn(logits: Any, rng: np.random.Generator) -> Any:
    return rng.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)


def _matching(found: Any, true: Any) -> Any:
    return linear_sum_assignment(((found[:, None] - true) ** 2).sum(axis=2))[1]


def _holds(table: pd.DataFrame, truth: Any) -> list[bool]:
    return list((table["low"] <= truth.ravel()) & (truth.ravel() <= table["high"]))


def _answers(labels: Any, school: Any, rng: np.random.Generator) -> pd.DataFrame:
    answers = (rng.random(YES[labels].shape) < YES[labels]).astype(int)
    return pd.DataFrame(answers).add_prefix("q").assign(school=school)
