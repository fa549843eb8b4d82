"""The tests of k against k − 1 as a table."""

from collections.abc import Iterator, Sequence

from partita.core.classes.selection.choice import k_of
from partita.core.exhibits import Exhibit
from partita.core.experiment.run import Run
from partita.core.wording import number

LEVEL = 0.05


def likelihood_ratio_exhibits(runs: Sequence[Run], params: Sequence[str]) -> Iterator[Exhibit]:
    if not (tested := [run for run in runs if "blrt_p" in run.metrics]):
        return
    rows = [
        [
            *(run.params.get(name, "") for name in params),
            number(run.metrics.get("blrt")),
            number(run.metrics["blrt_p"], 3 if _samples(run) < 2000 else 5),
            _samples(run),
        ]
        for run in tested
    ]
    reasons = dict.fromkeys(run.outcome.undefined.get("blrt_p") for run in tested)
    yield Exhibit(
        "Bootstrap likelihood ratio test of k against k − 1",
        [*params, "2 × gain", "p", "samples"],
        rows,
        notes=[*(_verdict(tested) if len(params) == 1 else ()), *filter(None, reasons)],
        method=(
            "Each k was tested against k − 1 by the parametric bootstrap of the likelihood ratio "
            f"(McLachlan, 1987), on {max(map(_samples, tested)):,} samples that kept the observed "
            "missing values."
        ),
        references=[
            "McLachlan, G. J. (1987). On bootstrapping the likelihood ratio test statistic for the "
            "number of components in a normal mixture. Applied Statistics, 36(3), 318–324."
        ],
    )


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
