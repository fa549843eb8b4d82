"""By simulation: how often 95% intervals hold the truth, and the bias of each third step.

Three classes answer nine yes-or-no items, 5% of them missing; the entropy is near 0.8. Two
covariates predict the classes, which differ on a measured and on a yes-or-no outcome.
"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import ndtr, softmax

import partita
from benchmarks.harness import Row

N, SCHOOLS = 1500, 75
ITEMS = [f"q{j}" for j in range(9)]
YES = np.repeat([[0.8, 0.8, 0.8], [0.8, 0.2, 0.2], [0.2, 0.2, 0.8]], 3, axis=1)
LOGITS = {"x": np.array([0, 0.8, -0.5]), "z": np.array([0, -0.6, 0.7])}
INTERCEPTS = np.array([0, -0.4, -1.2])
MEANS, CHANCES = np.array([0, 0.5, 1.0]), np.array([0.3, 0.5, 0.7])

COVARIATES = {"covariates": "x,z"}
BOTH = COVARIATES | {"outcomes": "score,passed", "errors": "analytic"}
STUDIES: dict[str, tuple[str, int, dict[str, Any]]] = {
    "defaults (ML covariates, BCH outcomes)": ("simple", 1000, BOTH),
    "BCH covariates, ML outcomes": (
        "simple",
        600,
        BOTH | {"covariate_method": "bch", "outcome_method": "ml", "errors": None},
    ),
    "one step": (
        "simple",
        600,
        COVARIATES | {"covariate_method": "one-step", "errors": "analytic"},
    ),
    "sampling weights": ("weighted", 600, BOTH),
    f"{SCHOOLS} schools": ("schools", 600, BOTH | {"group": "school"}),
    "bootstrap": ("simple", 150, BOTH | {"errors": "bootstrap", "error_resamples": 60}),
}
CONTROLS: dict[str, tuple[str, int, dict[str, Any]]] = {
    "plain assignment": (
        "simple",
        300,
        BOTH | {"covariate_method": "uncorrected", "outcome_method": "uncorrected", "errors": None},
    ),
    "schools ignored": ("schools", 150, BOTH),
}


def rows() -> Iterator[Row]:
    results = {name: _studies(*how) for name, how in (STUDIES | CONTROLS).items()}
    for name, (_, samples, _) in STUDIES.items():
        for kind, found in results[name].groupby("kind", sort=False):
            by_sample = found.groupby("seed")["covered"].mean()
            yield Row(
                f"95% intervals of {kind}: {name}",
                f"{by_sample.mean():.1%}",
                "93 to 97%",
                0.93 <= by_sample.mean() <= 0.97,
                f"± {by_sample.sem():.1%} over {samples} samples",
            )
    for name in CONTROLS:
        covered = results[name]["covered"].mean()
        yield Row(f"control, all intervals: {name}", f"{covered:.1%}", "< 90%", covered < 0.9)
    for name in [*STUDIES][:2]:
        for kind in ("coefficients", "outcomes"):
            ours, plain = (_bias(results[each], kind) for each in (name, "plain assignment"))
            yield Row(
                f"bias in the size of effects, {kind}: {name}",
                f"{ours:+.1%}",
                "within 3%, where plain assignment is beyond 10%",
                abs(ours) < 0.03 and abs(plain) > 0.1,
                f"plain assignment {plain:+.1%}",
            )


def _studies(design: str, samples: int, options: dict[str, Any]) -> pd.DataFrame:
    with ProcessPoolExecutor() as pool:
        return pd.concat(pool.map(partial(_study, design, options), range(samples), chunksize=25))


def _bias(results: pd.DataFrame, kind: str) -> float:
    """The slope of estimated on true effects, less 1. An outcome's effects are its deviations."""
    found = results[results["kind"] == kind]
    pairs = found[["estimate", "truth"]]
    if kind == "outcomes":
        pairs = (
            pairs
            - found.groupby(["seed", "name"])[["estimate", "truth"]].transform("mean").to_numpy()
        )
    return float(
        pairs["estimate"].to_numpy() @ pairs["truth"].to_numpy() / (pairs["truth"] ** 2).sum() - 1
    )


def _priors(x: Any, z: Any) -> Any:
    return softmax(INTERCEPTS + np.outer(x, LOGITS["x"]) + np.outer(z, LOGITS["z"]), axis=1)


def _true_shares() -> Any:
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    return sum(weights @ _priors(nodes, [z]) for z in (0, 1)) / (2 * weights.sum())


def _sample(design: str, seed: int) -> tuple[pd.DataFrame, Any]:
    rng = np.random.default_rng(seed)
    n, school = 2 * N if design == "weighted" else N, np.arange(N) % SCHOOLS

    def normal(alike: float, *shape: int) -> Any:
        """Standard normal for each pupil, whatever the schools have in common."""
        own = rng.normal(size=(n, *shape))
        if design != "schools":
            return own
        return own * np.sqrt(1 - alike) + rng.normal(size=(SCHOOLS, *shape))[school] * np.sqrt(
            alike
        )

    x, z = normal(0.3), (normal(0.3) > 0).astype(int)
    member = (ndtr(normal(0.2))[:, None] > _priors(x, z).cumsum(axis=1)[:, :2]).sum(axis=1)
    answers = pd.DataFrame(ndtr(normal(0.1, len(ITEMS))) < YES[member], columns=ITEMS, dtype=float)
    frame = answers.mask(rng.random(answers.shape) < 0.05).assign(
        x=x,
        z=z,
        score=MEANS[member] + normal(0.2),
        passed=(ndtr(normal(0.2)) < CHANCES[member]).astype(int),
    )
    if design == "weighted":
        chance = 0.2 + 0.3 * (member == 1) + 0.45 * (frame["score"] > 0.5)
        drawn = rng.random(n) < chance
        return frame[drawn], 1 / chance[drawn]
    return frame.assign(school=school) if design == "schools" else frame, None


def _study(design: str, options: dict[str, Any], seed: int) -> pd.DataFrame:
    frame, weights = _sample(design, seed)
    used = [
        *ITEMS,
        *",".join(options.get(r, "x") for r in ("covariates", "outcomes", "group")).split(","),
    ]
    model = partita.LatentClasses(3, starts=8, jobs=1, **options)
    tables = model.fit(frame[list(dict.fromkeys(used))], sample_weight=weights).findings_
    profiles = model.profiles_.to_numpy()[1::2].T
    true = linear_sum_assignment(((profiles[:, None] - YES) ** 2).sum(axis=2))[1]
    found, shares = [], _true_shares()

    def add(kind: str, name: str, truth: float, estimate: float, low: float, high: float) -> None:
        found.append((seed, kind, name, truth, estimate, low <= truth <= high))

    def records(key: str) -> Any:
        return tables[key].to_dict("records") if key in tables else []

    for row in records("standard_errors"):
        c, values = true[row["class"]], (row["estimate"], row["low"], row["high"])
        if row["answer"] == "share":
            add("shares", "share", shares[c], *values)
        elif row["answer"] == "1":
            add("item probabilities", row["item"], YES[c, ITEMS.index(row["item"])], *values)
    for row in records("odds_ratios"):
        if (logits := LOGITS.get(row["term"])) is not None:
            truth = logits[true[row["class"]]] - logits[true[row["against"]]]
            add(
                "coefficients",
                row["term"],
                truth,
                *np.log([row["odds_ratio"], row["low"], row["high"]]),
            )
    for row in records("outcomes"):
        if (truths := {"mean": MEANS, "1": CHANCES}.get(row["answer"])) is not None:
            add(
                "outcomes",
                row["outcome"],
                truths[true[row["class"]]],
                row["estimate"],
                row["low"],
                row["high"],
            )
    return pd.DataFrame(found, columns=["seed", "kind", "name", "truth", "estimate", "covered"])
