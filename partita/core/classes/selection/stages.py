"""The default range of k, which is fitted in stages and ends a little past the best fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.options import DEFAULT_MOST_CLASSES
from partita.core.classes.selection.choice import bic_of, k_of, sound
from partita.core.experiment.run import Run
from partita.core.experiment.spec import Spec

PAST_THE_BEST = 2
"""Surplus classes are the slowest to fit, and BIC seldom falls again after rising twice."""


def within_reach(grid: Sequence[ClassSpec], runs: Mapping[Spec, Run], least: int) -> list[Spec]:
    """Of each model, the fits up to PAST_THE_BEST beyond its best k so far, or beyond `least`."""
    by_model: dict[ClassSpec, list[Run]] = {}
    for spec in grid:
        if spec in runs:
            by_model.setdefault(_model_of(spec), []).append(runs[spec])
    best = {
        model: k_of(min(fits, key=bic_of))
        for model, each in by_model.items()
        if (fits := sound(each))
    }
    return [
        spec for spec in grid if spec.k <= max(least, best.get(_model_of(spec), 1)) + PAST_THE_BEST
    ]


def still_promising(due: Sequence[ClassSpec], runs: Mapping[Spec, Run]) -> list[Spec]:
    """Without further fits of a model that would not catch up with the best, even if each class
    up to the last gained as much as the better of its last two did."""
    by_model: dict[ClassSpec, dict[int, float]] = {}
    for spec in due:
        if spec in runs and sound([runs[spec]]):
            by_model.setdefault(_model_of(spec), {})[spec.k] = bic_of(runs[spec])
    best = min((min(each.values()) for each in by_model.values()), default=0.0)

    def has_a_chance(by_k: Mapping[int, float]) -> bool:
        ks = sorted(by_k)
        if len(ks) < 3 or min(by_k.values()) == best:
            return True
        gain = max(by_k[a] - by_k[b] for a, b in pairwise(ks[-3:]))
        return by_k[ks[-1]] - gain * (DEFAULT_MOST_CLASSES - ks[-1]) < best

    return [s for s in due if s in runs or has_a_chance(by_model.get(_model_of(s), {}))]


def _model_of(spec: ClassSpec) -> ClassSpec:
    return replace(spec, k=1, seed=0)
