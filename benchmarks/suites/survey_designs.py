"""By simulation: intervals under a stratified design, and three steps at low entropy."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import partita
from benchmarks.harness import Row

SAMPLES = 600
STRATA, SCHOOLS, PUPILS = 30, 3, 12
SLOPE, EFFECT = 0.8, 0.5


def rows() -> Iterator[Row]:
    design = {"strata": "stratum", "group": "school"}
    yield from _coverage("30 strata of 3 schools", _stratified, 0.8, design)
    for n, yes in ((500, 0.7), (2000, 0.66)):
        yield from _coverage(f"n = {n:,}", lambda rng, n=n: _simple(rng, n), yes, {})


def _simple(rng: np.random.Generator, n: int) -> pd.DataFrame:
    return pd.DataFrame({"x": rng.normal(size=n)})


def _stratified(rng: np.random.Generator) -> pd.DataFrame:
    """The covariate differs between strata and between schools, and the weights between strata."""
    school = np.arange(STRATA * SCHOOLS).repeat(PUPILS)
    stratum = school // SCHOOLS
    x = np.linspace(-1.5, 1.5, STRATA)[stratum] + rng.normal(0, 0.6, STRATA * SCHOOLS)[school]
    weight = 1 + np.abs(stratum - (STRATA - 1) / 2) / 8
    frame = {"x": x + rng.normal(0, 0.6, len(x)), "stratum": stratum, "school": school}
    return pd.DataFrame(frame | {"weight": weight})


def _coverage(
    name: str, people: Callable[[np.random.Generator], pd.DataFrame], yes: float, design: dict
) -> Iterator[Row]:
    """Both designs are symmetric in x, so the classes have equal shares and x has the mean 0."""
    found: dict[str, list[Any]] = {}
    entropies = []
    for seed in range(SAMPLES):
        frame = people(rng := np.random.default_rng(seed))
        high = rng.random(len(frame)) < expit(SLOPE * frame["x"])
        for j in range(7):
            frame[f"q{j}"] = (rng.random(len(frame)) < np.where(high, yes, 1 - yes)).astype(int)
        frame["score"] = rng.normal(EFFECT * high + 0.5 * frame["x"])
        options = {"covariates": "x", "outcomes": "score", "errors": "robust", "starts": 8}
        model = partita.LatentClasses(2, jobs=1, **options, **design)
        model.fit(frame.drop(columns="weight", errors="ignore"), sample_weight=frame.get("weight"))
        top = int(model.profiles_.xs("1", level="answer").mean().argmax())
        tables, posteriors = model.findings_, model.predict_proba(frame[model.feature_names_in_])
        entropies.append(1 + (posteriors * np.log2(posteriors + 1e-300)).sum(axis=1).mean())
        odds = tables["odds_ratios"].iloc[1]
        sign = 1 if top else -1
        logit = {"estimate": sign * odds["coefficient"], "se": odds["se"]}
        ends = sorted(sign * np.log([odds["low"], odds["high"]]))
        own = tables["standard_errors"][lambda t, top=top: t["class"] == top]
        estimates = {
            "share": (own.iloc[0], 0.5),
            "item": (own.iloc[2], yes),
            "three-step logit": (logit | dict(zip(("low", "high"), ends, strict=True)), SLOPE),
            "adjusted outcome": (tables["adjusted_outcomes"].iloc[top], EFFECT),
        }
        for kind, (row, truth) in estimates.items():
            covered = row["low"] <= truth <= row["high"]
            found.setdefault(kind, []).append((covered, row["estimate"], row["se"]))
    for kind, results in found.items():
        covered, estimates, errors = np.array(results, float).T
        detail = f"median SE {np.nanmedian(errors):.3f}, sd of estimates {np.nanstd(estimates):.3f}"
        work = f"{name}, entropy {np.mean(entropies):.2f}: {kind}"
        yield Row(work, f"{covered.mean():.1%}", "93-97%", 0.93 <= covered.mean() <= 0.97, detail)
