"""What the enumeration says of the tests of k against k − 1."""

from collections.abc import Iterator, Sequence

from partita.core.classes.selection.calibration import LEVEL
from partita.core.classes.selection.choice import k_of
from partita.core.experiment.run import Run
from partita.report.document import Column
from partita.report.formats import p_value

COLUMNS = {
    "blrt": Column("2 × gain", 2),
    "blrt_p": Column("BLRT p", p_value),
    "vlmr_p": Column("VLMR p", p_value),
    "lmr_p": Column("LMR p", p_value),
}
"""By metric. Each is shown where a run has it."""


def notes(runs: Sequence[Run], *, is_one_model: bool) -> Iterator[str]:
    if any("vlmr_p" in run.metrics for run in runs):
        yield (
            "VLMR: the Vuong–Lo–Mendell–Rubin test of k against k − 1, as Mplus computes it. "
            "Neither it nor its adjusted form, LMR, holds its level well."
        )
        yield from filter(None, dict.fromkeys(run.outcome.undefined.get("vlmr_p") for run in runs))
    if not (tested := _tested(runs)):
        return
    fewest, most = min(filter(None, map(_samples, tested)), default=0), max(map(_samples, tested))
    samples = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
    yield f"BLRT: the bootstrap likelihood ratio test of k against k − 1, on {samples} samples."
    if is_one_model:
        yield from _verdict(tested)
    yield from filter(None, dict.fromkeys(run.outcome.undefined.get("blrt_p") for run in tested))


def method(runs: Sequence[Run]) -> str:
    said = []
    if tested := _tested(runs):
        said.append(
            "Each k was tested against k − 1 by the parametric bootstrap of the likelihood ratio "
            f"(McLachlan, 1987), on {max(map(_samples, tested)):,} samples that kept the observed "
            "missing values."
        )
    if any("vlmr_p" in run.metrics for run in runs):
        said.append(
            "The Vuong–Lo–Mendell–Rubin test (Lo et al., 2001) compared each k with k − 1, with "
            "the sandwich covariance in its reference distribution."
        )
    return " ".join(said)


def _tested(runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if "blrt_p" in run.metrics]


def _samples(run: Run) -> int:
    return int(run.metrics.get("blrt_samples") or 0)


def _verdict(tested: Sequence[Run]) -> Iterator[str]:
    """The usual reading: add classes until one is not significant."""
    for run in sorted(tested, key=k_of):
        if (p := run.metrics["blrt_p"]) is None:
            return
        if (_samples(run) + 1) * LEVEL < 1:
            yield f"With under 19 samples, p cannot reach {LEVEL}."
            return
        if p > LEVEL:
            yield f"The first k that fits no better than k − 1 (p > {LEVEL}) is {k_of(run)}."
            return
    yield f"Each k fits better than k − 1 (p ≤ {LEVEL}). That does not show that its classes hold."
