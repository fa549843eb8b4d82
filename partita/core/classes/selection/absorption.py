"""Classes that only stand in for items that differ between groups.

With equal items, a class that answers one item differently in two groups is fitted as two classes,
each absent from one group. BIC can prefer that to freeing all items, and the items then seem equal.
"""

import math
from collections.abc import Sequence

from partita.core.classes.model.groups import FULL, NONE
from partita.core.experiment.run import Run


def could_undercut(runs: Sequence[Run], bic: str) -> list[Run]:
    """The sound fits with equal items that might beat a better, larger one if some were freed.

    They would have at best the likelihood with all items free, and no fewer parameters.
    """
    equal, free = (
        {run.params["k"]: run for run in runs if run.params.get("invariance") == kind}
        for kind in (FULL, NONE)
    )
    if not (equal and free):
        return []
    best = min(runs, key=lambda run: _metric(run, bic))

    def bound(run: Run, freed: Run) -> float:
        size = run.metrics.get("bic_design_n") or run.own.artifacts["n"]
        surplus = _metric(freed, "n_params") - _metric(run, "n_params")
        return _metric(freed, bic) - surplus * math.log(size)

    return [
        run
        for k, run in equal.items()
        if k in free and _is_smaller(run, best) and bound(run, free[k]) < _metric(best, bic)
    ]


def undercutting(run: Run, runs: Sequence[Run], bic: str) -> Run | None:
    """The fit with fewer classes that beats this one, once the items that differ are freed."""
    smaller = [each for each in runs if "partial_bic" in each.metrics and _is_smaller(each, run)]
    best = min(smaller, key=lambda each: _metric(each, "partial_bic"), default=None)
    own = min(_metric(run, bic), run.metrics.get("partial_bic") or math.inf)
    return best if best and _metric(best, "partial_bic") < own else None


def _is_smaller(run: Run, other: Run) -> bool:
    return len(run.own.levels["share"]) < len(other.own.levels["share"])


def _metric(run: Run, name: str) -> float:
    return run.metrics[name] or 0.0
