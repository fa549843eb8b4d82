"""What the default analysis of trajectories says of fresh simulated panels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import partita
from benchmarks.harness import Row
from benchmarks.suites.trajectory_speed import side_by_side

PANELS, SAMPLES = 100, 200
_LONG: dict[str, Any] = {"id": "id", "time": "time", "no_store": True, "jobs": 1}
_MODELS = ("gaussian", "poisson", "categorical")
_LINES = np.array([[-2.0, 0.0], [-2.0, 4.0], [2.0, 0.0], [2.0, -4.0]])
"""Low, rising, high and falling: intercepts and slopes, for times from 0 to 1."""
_SCALES = {"gaussian": 1.0, "poisson": 0.6, "categorical": 1.2}


def rows() -> Iterator[Row]:
    cases = [(_MODELS[seed // 6 % 3], seed) for seed in range(PANELS)]
    detail = "measurements, counts and yes/no; n from 300 to 600; 10% of visits missing"
    right = sum(_is_right(*case) for case in cases)
    work = "the true k of 2 to 4, with evidence of classes"
    yield Row(work, f"{right} of {PANELS}", "≥ 90", right >= 90, detail)
    found = [_study(*case, 1).evidence for case in cases]
    spared, continua = PANELS - found.count("classes"), found.count("continuum")
    work = "one population with random slopes is not called classes"
    yield Row(work, f"{spared} of {PANELS}", "≥ 95", spared >= 95, f"{continua} continuum")
    for model in _MODELS:
        covered = np.mean([_covered(model, seed) for seed in range(SAMPLES)], axis=0)
        for what, share in zip(("coefficients", "bands"), covered, strict=True):
            work = f"95% intervals cover the {what}: {model}"
            holds = bool(0.93 <= share <= 0.97)
            yield Row(work, f"{share:.1%}", "93 to 97%", holds, f"{SAMPLES} panels of 3 classes")


def panel(model: str, seed: int, k: int) -> pd.DataFrame:
    """One class has wide random effects. Several have narrow ones, if they are measurements.
    With an odd seed, people have times of their own."""
    rng = np.random.default_rng([seed, k])
    n = int(rng.integers(300, 601))
    waves = int(rng.integers(8, 11) if model == "categorical" else rng.integers(4, 8))
    times = (np.arange(waves) + seed % 2 * rng.uniform(-0.4, 0.4, (n, waves))) / (waves - 1)
    lines = _SCALES[model] * _LINES[rng.integers(k, size=n)] if k > 1 else np.zeros((n, 2))
    lines += rng.normal(0, 1 if k == 1 else 0.4 * (model == "gaussian"), (n, 2))
    linear = lines[:, :1] + lines[:, 1:] * times
    if model == "gaussian":
        values = rng.normal(linear, 0.7)
    elif model == "poisson":
        values = rng.poisson(np.exp(linear + 1))
    else:
        values = rng.binomial(1, expit(linear))
    columns = {"id": np.arange(n).repeat(waves), "time": times.ravel(), "y": values.ravel()}
    return pd.DataFrame(columns)[rng.random(n * waves) > 0.1]


def _study(model: str, seed: int, k: int) -> Any:
    return partita.select_trajectories(panel(model, seed, k), model=model, **_LONG)


def _is_right(model: str, seed: int) -> bool:
    study = _study(model, seed, k := 2 + seed % 3)
    return bool(study.recommended.k == k and study.evidence == "classes")


def _covered(model: str, seed: int) -> tuple[float, float]:
    """The shares of the intervals that hold the truth, under the true model."""
    random = "slope" if model == "gaussian" else "none"
    wide, times = side_by_side(panel(model, PANELS + seed, 3))
    fit = partita.LatentTrajectories(3, model=model, random=random, times=times, errors="analytic")
    fit.set_params(jobs=1).fit(wide)
    lines = _SCALES[model] * _LINES[:3] + [model == "poisson", 0]
    ours = fit.coefficients_.loc["curve"].to_numpy().T
    truth = lines[((ours[:, None] - lines) ** 2).sum(axis=2).argmin(axis=1)]
    intervals = fit.findings_["standard_errors"].query("item == 'curve'")
    bands = fit.bands_.reset_index()
    linear = truth[bands["class"], 0] + truth[bands["class"], 1] * bands["time"]
    curves = {"gaussian": np.asarray, "poisson": np.exp, "categorical": expit}[model](linear)
    return _inside(truth.T.ravel(), intervals), _inside(curves, bands)


def _inside(truth: Any, intervals: pd.DataFrame) -> float:
    return float(((intervals["low"] < truth) & (truth < intervals["high"])).mean())
