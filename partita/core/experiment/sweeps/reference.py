"""The run that is shown beside a consensus: it sets the consensus's k and its numbering."""

from collections.abc import Sequence

import numpy as np

from partita.core.experiment.run import Conclusion, Experiment, Run
from partita.core.numerics.agreement import crosstab
from partita.core.numerics.arrays import Floats, Ints


def reference_run(
    experiment: Experiment, best_first: Sequence[Run], chosen: Run | None
) -> tuple[Run, str]:
    """The chosen, recommended or else first run, and why it has no clusters to report, if so."""
    conclusions = _conclusions(experiment)
    recommended = {each.recommended: each for each in conclusions}
    if chosen is not None and chosen.id not in recommended:
        for run in best_first:
            if run.id == chosen.id:
                return run, _one_cluster(run)
    for run in best_first:
        if run.id in recommended:
            return run, _one_cluster(run) or _unsupported(run, recommended[run.id])
    first = best_first[0]
    if first.analysis == "classes" and None in recommended and recommended[None].reasons:
        return first, "no number of classes is recommended"
    return first, _one_cluster(first)


def numbered_like(reference: Ints, k: int, labels: Ints, weights: Floats) -> Ints:
    """For each label, a number from 1: that of the reference's cluster, or else one above `k`.

    Two clusters correspond if what they share is more than half of each.
    """
    shared = crosstab(labels, reference, weights)
    corresponds = 2 * shared > np.maximum(shared.sum(axis=0), shared.sum(axis=1, keepdims=True))
    is_new = ~corresponds.any(axis=1)
    return np.asarray(np.where(is_new, k + np.cumsum(is_new), corresponds.argmax(axis=1) + 1))


def _conclusions(experiment: Experiment) -> list[Conclusion]:
    """A sweep has one for each of its entries."""
    return [
        Conclusion(
            recommended=part["recommended"], reasons=tuple(part["reasons"]), details=part["details"]
        )
        for part in experiment.conclusion.details.get("parts", ())
    ] or [experiment.conclusion]


def _one_cluster(run: Run) -> str:
    if run.metrics.get("k", run.params.get("k")) != 1:
        return ""
    return f"run {run.id} has a single {'class' if run.analysis == 'classes' else 'cluster'}"


def _unsupported(run: Run, conclusion: Conclusion) -> str:
    if run.analysis == "classes":
        from partita.core.classes.selection.choice import holds

        return "" if holds(run) else f"the classes of run {run.id} do not hold"
    from partita.core.trees.conclusion import NONE

    return "there is no evidence of clusters" if conclusion.details.get("evidence") == NONE else ""
