"""Choosing the number of classes by fit, separation and stability together.

The rule: take the best model by BIC. If its classes do not hold, take the next best with fewer
classes, and so on down to one class.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from partita.core.classes.spec import FLAGS, flags_of
from partita.core.runs import Conclusion, Run
from partita.core.wording import listed, number

LEAST_ENTROPY = 0.6
LEAST_ARI = 0.7
LEAST_CLASS_JACCARD = 0.6

CRITERIA = {"bic": "BIC", "icl_exact": "exact ICL", "asw": "the silhouette"}
"""Each nominates a model for the shortlist."""


def k_of(run: Run) -> int:
    return int(str(run.params["k"]))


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
        self._runs = runs
        picks = {metric: best_by(runs, metric, direction) for metric, direction in better.items()}
        self._picks = {metric: run for metric, run in picks.items() if run is not None}
        self._candidates: list[Run] = []
        for run in sorted(sound(runs), key=lambda run: run.metrics["bic"] or 0.0):
            if not self._candidates or k_of(run) < k_of(self._candidates[-1]):
                self._candidates.append(run)
        self._holding = next((run for run in self._candidates if not _faults(run)), None)

    def shortlist(self) -> list[Run]:
        """The criteria's choices, and the model that the rule has come to so far."""
        nominated = [self._picks.get(metric) for metric in CRITERIA] + [self._holding]
        return [run for run in nominated if run is not None and k_of(run) > 1]

    def conclusion(self) -> Conclusion:
        best = {"best": {metric: run.id for metric, run in self._picks.items()}}
        if not self._candidates:
            reasons = (*self._flagged(), "No fit is sound, so none is recommended.")
            return Conclusion(reasons=reasons, details=best)
        chosen = self._holding or self._candidates[0]
        rejected = self._candidates[: self._candidates.index(chosen)]
        reasons = (
            *self._agreement(),
            *(f"k = {k_of(run)} does not hold: {listed(_faults(run))}." for run in rejected),
            *self._verdict(chosen),
            *self._cautions(chosen),
            *self._flagged(),
        )
        return Conclusion(recommended=chosen.id, reasons=reasons, details=best)

    def _agreement(self) -> list[str]:
        if len({k_of(run) for run in sound(self._runs)}) == 1:
            return [f"There is no other sound k to compare k = {k_of(self._candidates[0])} with."]
        by_k: dict[int, list[str]] = {}
        for metric, name in CRITERIA.items():
            # The silhouette cannot choose one class, so it has no say against that.
            if metric in self._picks and (metric != "asw" or k_of(self._candidates[0]) > 1):
                by_k.setdefault(k_of(self._picks[metric]), []).append(name)
        choices = [
            f"{listed(names)} choose{'s' * (len(names) == 1)} k = {k}" for k, names in by_k.items()
        ]
        return [f"The criteria {'agree' if len(by_k) == 1 else 'disagree'}: {'; '.join(choices)}."]

    def _verdict(self, chosen: Run) -> list[str]:
        k, metrics = k_of(chosen), chosen.metrics
        is_best_fit = chosen is self._candidates[0]
        if faults := _faults(chosen):
            return [
                f"k = {k} fits best of those tried, but does not hold: {listed(faults)}. "
                "Compare it with fewer classes, down to one."
            ]
        if k == 1:
            if len(sound(self._runs)) == 1:
                return []
            if is_best_fit:
                return ["No model with classes fits better by BIC: the data show no classes."]
            return ["Classes improve the fit, but no partition holds, so the answer is one class."]
        fit = "fits best by BIC" if is_best_fit else "is the best fit that holds"
        verdict = f"k = {k} {fit}. Its classes are distinct (entropy {number(metrics['entropy'])})"
        if metrics.get("stability_ari") is None:
            return [f"{verdict}; their stability was not tested."]
        return [
            f"{verdict} and come back in resamples (ARI {number(metrics['stability_ari'])}; "
            f"Jaccard of the weakest class {number(_weakest_class(chosen)[1])})."
        ]

    def _cautions(self, chosen: Run) -> list[str]:
        cautions, tried = [], {k_of(run) for run in self._runs}
        if len(tried) > 1 and k_of(chosen) == max(tried):
            cautions.append(f"k = {max(tried)} is the largest tried; more classes may fit better.")
        if close := [
            k_of(run)
            for run in self._candidates
            if k_of(run) >= k_of(chosen) and _is_close_call(run)
        ]:
            cautions.append(
                f"It is a close call: at k = {listed(close)} the ARI is within sampling error of "
                f"{LEAST_ARI}. A larger --bootstrap would settle it."
            )
        if k_of(chosen) > 1 and (chosen.metrics["best_replicated"] or 0) < 2:
            cautions.append(
                "Fewer than two random starts reached this maximum; check it with another --seed."
            )
        return cautions

    def _flagged(self) -> list[str]:
        ks = {flag: {k_of(run) for run in self._runs if flag in flags_of(run)} for flag in FLAGS}
        return [
            f"Left out as {flag}, k = {listed(sorted(ks[flag]))}: {meaning}."
            for flag, meaning in FLAGS.items()
            if ks[flag]
        ]


def holds(run: Run) -> bool:
    return not _faults(run)


def _faults(run: Run) -> list[str]:
    """Why the run's classes do not hold. Stability counts once it has been measured."""
    if k_of(run) == 1:
        return []
    faults = []
    entropy, ari = run.metrics.get("entropy"), run.metrics.get("stability_ari")
    if entropy is not None and entropy < LEAST_ENTROPY:
        faults.append(f"its classes overlap (entropy {_short_of(entropy, LEAST_ENTROPY)})")
    if ari is not None:
        weakest, jaccard = _weakest_class(run)
        if ari < LEAST_ARI:
            faults.append(f"resamples give other classes (ARI {_short_of(ari, LEAST_ARI)})")
        elif jaccard < LEAST_CLASS_JACCARD:
            shortfall = _short_of(jaccard, LEAST_CLASS_JACCARD)
            faults.append(f"class {weakest} dissolves in resamples (Jaccard {shortfall})")
    return faults


def _is_close_call(run: Run) -> bool:
    ari, sd = run.metrics.get("stability_ari"), run.metrics.get("stability_ari_sd")
    if ari is None or sd is None:
        return False
    return abs(ari - LEAST_ARI) < 2 * sd / math.sqrt(run.metrics["n_resamples"] or 1)


def _weakest_class(run: Run) -> tuple[int, float]:
    """A class that is nobody's most probable one has no Jaccard, and counts as 0."""
    by_class = np.nan_to_num(run.outcome.levels["stability_jaccard"])
    return int(by_class.argmin()) + 1, float(by_class.min())


def _short_of(value: float, least: float) -> str:
    return f"{math.floor(value * 100) / 100:.2f}, under {least}"
