"""Every table that a class run can hold beside its classes and profiles."""

from collections.abc import Callable, Iterable

from partita.core.classes.finding import Finding
from partita.core.classes.fit_checks import assignment_findings, residual_findings
from partita.core.classes.inference.findings import inference_findings
from partita.core.classes.selection.truth import truth_findings
from partita.core.classes.selection_findings import selection_findings
from partita.core.experiment.run import Run

_FINDERS: tuple[Callable[[Run], Iterable[Finding]], ...] = (
    selection_findings,
    truth_findings,
    assignment_findings,
    residual_findings,
    inference_findings,
)
"""In the order shown. Each gives nothing for a run that lacks its artifact."""


def findings_of(run: Run) -> list[Finding]:
    return [finding for finder in _FINDERS for finding in finder(run)]
