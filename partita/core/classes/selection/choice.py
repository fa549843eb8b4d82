"""Choosing the number of classes by fit, separation and stability together.

The rule: take the best model by BIC. If its classes do not hold, take the next best with fewer
classes, and so on down to one class. Classes that only describe the shapes of independent columns
give way to one class too.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from partita.core.classes.estimation.spec import flags_of
from partita.core.classes.selection.evidence import is_explained_by_margins
from partita.core.experiment.run import Run

LEAST_ENTROPY = 0.6
LEAST_ARI = 0.7
LEAST_CLASS_JACCARD = 0.6
FEWEST_FOR_EACH_CLASS = 5
"""Respondents. With fewer, any split is distinct and comes back in resamples."""


def k_of(run: Run) -> int:
    return int(str(run.params["k"]))


def misfit(run: Run) -> float:
    """BIC; with sampling weights, the design BIC."""
    return run.metrics.get("bic_design", run.metrics["bic"]) or 0.0


def sound(runs: Iterable[Run]) -> list[Run]:
    return [run for run in runs if run.status == "done" and not flags_of(run)]


def best_by(runs: Iterable[Run], metric: str, better: str | None) -> Run | None:
    """The sound run that is best by one metric; of equals, the first."""
    sign = {"higher": -1, "lower": 1}.get(better or "")
    values = [(run.metrics.get(metric), run) for run in sound(runs)]
    scored = [(sign * value, run) for value, run in values if sign and value is not None]
    return min(scored, key=lambda pair: pair[0])[1] if scored else None


class Choice:
    """The rule, applied to runs whose likelihoods can be compared."""

    def __init__(self, runs: Sequence[Run], better: Mapping[str, str | None]) -> None:
        self.runs = runs
        picks = {metric: best_by(runs, metric, direction) for metric, direction in better.items()}
        self.picks = {metric: run for metric, run in picks.items() if run is not None}
        self.fit = "bic_design" if "bic_design" in self.picks else "bic"
        self.criteria = (self.fit, "icl_exact", "asw")
        """Each nominates a model for the shortlist."""
        self.candidates: list[Run] = []
        for run in sorted(sound(runs), key=misfit):
            if not self.candidates or k_of(run) < k_of(self.candidates[-1]):
                self.candidates.append(run)
        at = next((at for at, run in enumerate(self.candidates) if holds(run)), 0)
        self.rejected = self.candidates[:at]
        self.chosen = self.candidates[at] if self.candidates else None
        """The first that holds, or else the best fit."""
        self.compared = self.chosen
        """The fit to compare with models without classes: the chosen classes, or else the best."""
        if self.chosen and k_of(self.chosen) == 1:
            self.compared = self.candidates[0]
        elif self.chosen and is_explained_by_margins(self.chosen):
            self.chosen = next((run for run in self.candidates if k_of(run) == 1), self.chosen)

    def shortlist(self) -> list[Run]:
        """The criteria's choices, and the model that the rule has come to so far."""
        nominated = [*map(self.picks.get, self.criteria), self.chosen]
        return [run for run in nominated if run is not None and k_of(run) > 1]


class Shortfall(NamedTuple):
    """A measure of a fit that is under the least that the rule asks for."""

    measure: Literal["size", "entropy", "ari", "jaccard"]
    value: float
    least: float


def holds(run: Run) -> bool:
    return not shortfalls(run)


def shortfalls(run: Run) -> list[Shortfall]:
    """Why the run's classes do not hold. Stability counts once it has been measured."""
    if k_of(run) == 1:
        return []
    if (size := run.own.artifacts.get("n", math.inf) / k_of(run)) < FEWEST_FOR_EACH_CLASS:
        return [Shortfall("size", size, FEWEST_FOR_EACH_CLASS)]
    found = []
    entropy, ari = run.metrics.get("entropy"), run.metrics.get("stability_ari")
    if entropy is not None and entropy < LEAST_ENTROPY:
        found.append(Shortfall("entropy", entropy, LEAST_ENTROPY))
    if ari is not None and ari < LEAST_ARI:
        found.append(Shortfall("ari", ari, LEAST_ARI))
    elif ari is not None and (jaccard := weakest_class(run)[1]) < LEAST_CLASS_JACCARD:
        found.append(Shortfall("jaccard", jaccard, LEAST_CLASS_JACCARD))
    return found


def weakest_class(run: Run) -> tuple[int, float]:
    """A class that is nobody's most probable one has no Jaccard, and counts as 0."""
    by_class = np.nan_to_num(run.outcome.levels["stability_jaccard"])
    return int(by_class.argmin()) + 1, float(by_class.min())
