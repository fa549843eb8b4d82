"""Tables that show where a fit is weak: uncertain assignment, and related pairs of columns."""

import math
from collections.abc import Iterator
from typing import Any

from partita.core.classes.finding import Field, Finding
from partita.core.classes.naming import class_labels
from partita.core.classes.selection.choice import k_of
from partita.core.experiment.run import Run
from partita.core.numerics.arrays import Floats
from partita.core.wording import counted, listed, number

LARGE_RESIDUAL = 3.84
_PAIRS_NAMED = 3


def assignment_findings(run: Run) -> Iterator[Finding]:
    if (counts := run.outcome.artifacts.get("classification_error")) is None:
        return
    labels = class_labels(run)

    def by_class(header: str, table: Floats) -> dict[str, Any]:
        columns = {f"class_{c + 1}": Field(label) for c, label in labels.items()}
        rows = [
            {"class": c + 1}
            | {f"class_{j + 1}": float(table[c, j] / total) if total else None for j in labels}
            for c in labels
            for total in [table[c].sum()]
        ]
        return {"fields": {"class": Field(header, "class"), **columns}, "rows": rows}

    yield Finding(
        key="average_posteriors",
        title="Average posterior probabilities",
        **by_class("assigned to", counts),
        notes=("For those assigned to a class, the mean probability of being in each class.",),
        is_detail=True,
    )
    error = run.metrics["classification_error"] or 0.0
    yield Finding(
        key="classification",
        title="Classification errors",
        **by_class("true class", counts.T),
        notes=(
            "For a class's true members, the probability of being assigned to each class. In all, "
            f"{error:.1%} of respondents are expected to be misassigned.",
        ),
        is_detail=True,
    )


def _clear_residuals(run: Run) -> list[tuple[str, str, float]]:
    """Among many pairs, chance alone lifts some a little above the rule of thumb. Not these."""
    return [
        (a, b, bvr)
        for a, b, bvr, df in run.outcome.artifacts.get("bvr", ())
        if (bvr - LARGE_RESIDUAL) * df > 2 * math.log(run.metrics["bvr_pairs"] or 1)
    ]


def correlated_measurements(run: Run) -> list[tuple[str, str]]:
    """The pairs that a full covariance would relieve, the worst first."""
    measured = set(run.outcome.artifacts.get("continuous", ()))
    return [(a, b) for a, b, _ in _clear_residuals(run) if {a, b} <= measured]


def residual_findings(run: Run) -> Iterator[Finding]:
    if not (largest := run.outcome.artifacts.get("bvr")):
        return
    pairs, large = (int(run.metrics[f"bvr_{name}"] or 0) for name in ("pairs", "large"))
    clear = [f"{a} with {b} ({number(bvr, 1)})" for a, b, bvr in _clear_residuals(run)]
    summary = f"Above {LARGE_RESIDUAL}, the rule of thumb: {large:,} of {counted(pairs, 'pair')}"
    if clear:
        summary += (
            f", led by {listed(clear[:_PAIRS_NAMED])}. Columns that are related beyond their "
            "classes draw extra classes. Leave out one of two near-duplicates"
        )
        if correlated_measurements(run):
            summary += ", or let measurements correlate with --set covariance=full"
        summary += "."
    else:
        summary += ", none by more than chance gives among so many." if large else "."
    shown = (f"These are the {len(largest)} largest of {pairs:,}.",) * (len(largest) < pairs)
    yield Finding(
        key="bivariate_residuals",
        title="Bivariate residuals",
        fields={
            "first": Field("item", "text"),
            "second": Field("with", "text"),
            "bvr": Field("residual", 2),
            "df": Field("df", 0),
        },
        rows=[dict(zip(("first", "second", "bvr", "df"), row, strict=True)) for row in largest],
        notes=(summary, *shown),
        method="Local independence was checked by the bivariate residuals of all pairs of items.",
        is_detail=True,
        gist=summary if clear and k_of(run) > 1 else "",
    )
