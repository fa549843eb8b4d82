"""Which chains of the default grid are fitted.

The first model, which is the simplest, finds k. Those that differ by wave cost far more, and are
fitted only where they could be chosen or are needed for a test.
"""

from collections.abc import Mapping, Sequence

from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.selection.choice import bic_of, k_of, sound
from partita.core.classes.selection.stages import within_reach
from partita.core.experiment.run import Run
from partita.core.experiment.spec import Spec


def chains_due(grid: Sequence[ClassSpec], runs: Mapping[Spec, Run], least: int) -> list[Spec]:
    """The others come at the best k and one below, since a class can stand in for a change of the
    items; one above, if one of them is the best; and at each k that the choice goes on to."""
    simplest = [spec for spec in grid if spec.structure == grid[0].structure]
    first = within_reach(simplest, runs, least)
    if not (fits := sound(runs.values())) or any(spec not in runs for spec in first):
        return first
    best = min(fits, key=bic_of)
    k, is_simplest = k_of(best), any(runs[spec] is best for spec in first)
    wanted = {k - 1, k, *(k_of(run) for run in fits if run.follow_ups)}
    wanted |= ({least} - {1}) | (set() if is_simplest else {k + 1})
    return [spec for spec in grid if spec in first or spec.k in wanted]
