"""The default range of k, which is fitted in stages and ends a little past the best fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.selection.choice import k_of, misfit, sound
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
        model: k_of(min(fits, key=misfit))
        for model, each in by_model.items()
        if (fits := sound(each))
    }
    return [
        spec for spec in grid if spec.k <= max(least, best.get(_model_of(spec), 1)) + PAST_THE_BEST
    ]


def _model_of(spec: ClassSpec) -> ClassSpec:
    return replace(spec, k=1, seed=0)
