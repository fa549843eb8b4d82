"""The runs of a sweep in order of merit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from partita.core.metrics import JUDGED_BY, Better
from partita.core.plugins.base import Scalar
from partita.core.runs import Run


@dataclass(frozen=True, kw_only=True)
class Ranked:
    run: int
    params: Mapping[str, Scalar]
    metrics: Mapping[str, float | None]
    rank: int
    """From 1; runs that tie on every judge share one."""
    unbeaten: bool
    """No other run is as good by every judge and better by one."""


def judges_of(runs: Sequence[Run]) -> dict[str, Better]:
    """The metrics that judge the analysis, if some run has them."""
    judges = JUDGED_BY.get(runs[0].analysis, {})
    return {
        name: better
        for name, better in judges.items()
        if any(run.metrics.get(name) is not None for run in runs)
    }


def ranked(runs: Sequence[Run], judges: Mapping[str, Better]) -> tuple[Ranked, ...]:
    """By the first judge, then by the next. A run that lacks a value is the worst by that judge."""
    costs = [tuple(_cost(run.metrics.get(n), end) for n, end in judges.items()) for run in runs]
    front = np.empty((0, len(judges)))
    found: list[Ranked] = []
    previous, rank, unbeaten = None, 0, False
    for place, at in enumerate(sorted(range(len(runs)), key=costs.__getitem__), 1):
        if costs[at] != previous:
            # Whatever beats a run comes before it in this order.
            previous, rank, unbeaten = costs[at], place, not (front <= costs[at]).all(1).any()
            front = np.vstack([front, costs[at]]) if unbeaten else front
        run = runs[at]
        found.append(
            Ranked(run=run.id, params=run.params, metrics=run.metrics, rank=rank, unbeaten=unbeaten)
        )
    return tuple(found)


def _cost(value: float | None, better: Better) -> float:
    """Lower is better. Rounded, so that the last bits of a sum decide nothing."""
    if value is None:
        return np.inf
    return float(f"{value if better == 'lower' else -value:.10g}")
