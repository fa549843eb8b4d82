"""The choice among trees, the evidence for its cut, and diagnostics of that cut."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from partita.core.experiment.run import Conclusion, Run
from partita.core.experiment.spec import Spec
from partita.core.numerics.agreement import adjusted_rand_of_labels
from partita.core.trees.agglomeration.hierarchy import Hierarchy

S = TypeVar("S")

LEVEL = 0.05
SMALL_SHARE = 0.01
_SPREAD_LEVEL = 0.025
_CLEAN_SD = 0.005
CLUSTERS, LINKS_ONLY, NONE, UNTESTED = "clusters", "links only", "none", "untested"
"""The values of the conclusion's detail `evidence`."""


def best_of(runs: Mapping[S, Run]) -> S:
    """The key of the run with the highest `stat` at its cut; of equals, the first."""
    return max(runs, key=lambda spec: stat_of(runs[spec]))


def stat_of(run: Run) -> float:
    value = run.own.metrics.get("stat")
    return float("-inf") if value is None else round(value, 9)


def k_of(run: Run) -> int:
    return int(run.metrics["k"] or 1)


def conclude(runs: Mapping[Spec, Run]) -> Conclusion:
    """The best tree, the evidence for its cut, and each tree's agreement with it."""
    done = {spec: run for spec, run in runs.items() if run.status == "done"}
    if not done:
        return Conclusion()
    best = done[best_of(done)]
    partition = best.own.artifacts["partition"]
    agreement = [
        {"run": run.id, "ari": adjusted_rand_of_labels(partition, run.own.artifacts["partition"])}
        for run in done.values()
    ]
    details = {"evidence": _evidence(best), "agreement": agreement}
    return Conclusion(recommended=best.id, details=details)


def _evidence(run: Run) -> str:
    p, p_spread = run.metrics.get("p_value"), run.metrics.get("p_spread")
    if p is None or p_spread is None:
        return UNTESTED
    if p <= LEVEL:
        return CLUSTERS
    if p_spread <= _SPREAD_LEVEL:
        return LINKS_ONLY
    # Links that beat every null table might have passed their test, had there been more tables.
    least = 1 / (len(run.outcome.artifacts["null_stat"]) + 1)
    return UNTESTED if least > LEVEL or p_spread <= least else NONE


def end_of_tie(run: Run) -> int | None:
    """If the cut falls among merges of equal height, the k at which they end."""
    tree, k = Hierarchy(run.own.artifacts["linkage"]), k_of(run)
    if k == tree.leaves or tree.is_level[k - 1]:
        return None
    return int(tree.is_level[:k].nonzero()[0][-1]) + 1


def outlying_clusters(run: Run) -> int:
    """How many clusters of rows are below `SMALL_SHARE`, if most are; else 0."""
    sizes = np.bincount(run.own.artifacts["partition"])
    small = int((sizes < SMALL_SHARE * sizes.sum()).sum())
    return small if "distance" in run.params and 2 * small > len(sizes) else 0


def finer_level(run: Run) -> int | None:
    """A k above the cut's with the highest `mantel` and next to no distortion, if there is one.

    Even a perfect level's `stat` is only √(3rs/(m + 1)), which merging its clusters raises.
    """
    levels, k = run.own.levels, k_of(run)
    if "k" in run.params or not {"mantel", "sd"} <= levels.keys():
        return None
    at, sd = int(np.nan_to_num(levels["mantel"], nan=-np.inf).argmax()), levels["sd"]
    return at + 1 if at >= k and sd[at] <= min(sd[k - 1], _CLEAN_SD) else None


def is_due_to_totals(run: Run) -> bool:
    """Whether the cut of a frequency table loses over half its `stat` on the residuals."""
    residual = run.metrics.get("residual_stat")
    return residual is not None and residual < stat_of(run) / 2
