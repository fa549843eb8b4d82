"""By simulation: how often `transitions` finds k, holds the truth in its intervals, and takes a
drifting trait for classes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

import partita
from benchmarks.harness import Row

PANEL: dict[str, Any] = {"id": "id", "time": "wave", "no_store": True, "jobs": 1}
CLEAR: list[dict[str, Any]] = [
    {"k": 2, "n": 300, "waves": 4, "items": 4, "categories": 2},
    {"k": 3, "n": 400, "waves": 3, "items": 6, "categories": 3, "missing": 0.1},
    {"k": 4, "n": 500, "waves": 2, "items": 8, "categories": 4},
    {"k": 2, "n": 500, "waves": 6, "items": 1, "categories": 2, "separation": 0.8, "staying": 0.9},
]
YES = np.repeat([[0.85, 0.85, 0.85], [0.85, 0.15, 0.15], [0.15, 0.15, 0.85]], 2, axis=1)
FIRST = np.array([0.5, 0.3, 0.2])
MOVES = np.array([[0.7, 0.2, 0.1], [0.15, 0.75, 0.1], [0.1, 0.25, 0.65]])
SLOPES = np.array([[0, 0.6, -0.4], [-0.5, 0, 0.3], [0.2, 0.5, 0]])
PEOPLE, WAVES = 800, 3


def rows() -> Iterator[Row]:
    yield from coverage(100)
    yield right_k(100)
    yield from continua(20)


def right_k(count: int) -> Row:
    right = classes = 0
    for seed in range(count):
        design = CLEAR[seed % len(CLEAR)]
        data = partita.simulate("transitions", seed=seed, **design).data
        study = partita.select_transitions(data, check_samples=0, **PANEL)
        right += study.recommended is not None and study.recommended.k == design["k"]
        classes += study.evidence == "classes"
    detail = f"four designs in turn; evidence of classes in {classes}"
    return Row(
        "transitions: the right k", f"{right} of {count}", "≥ 90%", right >= 0.9 * count, detail
    )


def continua(count: int) -> Iterator[Row]:
    for items in (1, 6):
        panels = (drifting(np.random.default_rng(seed), items) for seed in range(count))
        studies = (partita.select_transitions(each, check_samples=0, **PANEL) for each in panels)
        sound = sum(study.evidence != "classes" for study in studies)
        work = f"transitions: a drifting trait in {items} item(s) is not called classes"
        yield Row(work, f"{sound} of {count}", "≥ 95%", sound >= 0.95 * count)


def drifting(
    rng: np.random.Generator, items: int, people: int = 500, waves: int = 4
) -> pd.DataFrame:
    trait = rng.normal(size=(people, waves))
    for wave in range(1, waves):
        trait[:, wave] = 0.85 * trait[:, wave - 1] + 0.53 * trait[:, wave]
    noisy = 2.5 * trait.reshape(-1, 1) + rng.logistic(size=(people * waves, items))
    return _panel(np.digitize(noisy, [-2, 0, 2]) + 1, waves)


def coverage(count: int) -> Iterator[Row]:
    hits = defaultdict(list)
    shares = np.array([FIRST @ np.linalg.matrix_power(MOVES, wave) for wave in range(WAVES)])
    for seed in range(count):
        fit, order = _fitted(seed, has_effect=False)
        hits["transition probabilities"] += _holds(fit.transitions, MOVES[np.ix_(order, order)])
        hits["shares by wave"] += _holds(fit.shares_by_wave, shares[:, order])
        fit, order = _fitted(seed, has_effect=True)
        odds = np.exp(SLOPES[np.ix_(order, order)][~np.eye(3, dtype=bool)])
        hits["odds ratios of moves"] += _holds(fit.findings["transition_odds_ratios"][6:], odds)
    for name, each in hits.items():
        share, detail = float(np.mean(each)), f"{len(each):,} intervals in {count} panels"
        yield Row(f"coverage of {name}", f"{share:.1%}", "93–97%", 0.93 <= share <= 0.97, detail)


def _fitted(seed: int, *, has_effect: bool) -> tuple[Any, Any]:
    """With a fifth of the waves skipped; and the true class behind each fitted one."""
    rng = np.random.default_rng([seed, has_effect])
    x, path = rng.normal(size=PEOPLE), [rng.choice(3, PEOPLE, p=FIRST)]
    for _ in range(1, WAVES):
        logits = np.log(MOVES[path[-1]]) + SLOPES[path[-1]] * (x[:, None] if has_effect else 0)
        path.append(rng.multinomial(1, softmax(logits, axis=1)).argmax(axis=1))
    yes = YES[np.column_stack(path).ravel()]
    data = _panel((rng.random(yes.shape) < yes).astype(int), WAVES).assign(x=x.repeat(WAVES))
    fit = partita.select_transitions(
        data[rng.random(len(data)) < 0.8],
        transition_covariates=["x"] if has_effect else [],
        **{"k": 3, "transitions": "constant", "invariance": "full", "bootstrap": 0, "starts": 8},
        **PANEL,
    )[3]
    found = fit.profiles.to_numpy()[1::2].T
    return fit, linear_sum_assignment(((found[:, None] - YES) ** 2).sum(axis=2))[1]


def _holds(table: pd.DataFrame, truth: Any) -> list[bool]:
    return list((table["low"] <= truth.ravel()) & (truth.ravel() <= table["high"]))


def _panel(answers: Any, waves: int) -> pd.DataFrame:
    person, wave = np.divmod(np.arange(len(answers)), waves)
    return pd.DataFrame(answers).add_prefix("q").assign(id=person, wave=wave)
