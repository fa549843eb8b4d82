"""The tables that check one fit: selected items, known labels, assignment and residuals."""

import math
from collections.abc import Iterator
from typing import Any

from partita.core.classes.naming import class_labels
from partita.core.classes.selection.choice import LARGE_RESIDUAL, k_of
from partita.core.classes.selection.truth import TRUTH_INDICES
from partita.core.experiment.run import Run
from partita.core.messages import option
from partita.core.numerics.arrays import Floats
from partita.core.wording import counted, listed
from partita.report.classes.tables import class_column
from partita.report.document import Column, Detail, Entry, Remarks, Table
from partita.report.formats import number

_PAIRS_NAMED = 3
_MOST_ITEMS_IN_SHORT = 40


def check_entries(run: Run) -> Iterator[Entry]:
    """Those for which the run has the artifact."""
    artifacts = run.outcome.artifacts
    if "selection" in artifacts:
        yield _selection(artifacts["selection"], set(artifacts["kept"]))
    if (labels := artifacts.get("truth_ari")) is not None:
        yield _truth(run, labels)
    if (counts := artifacts.get("classification_error")) is not None:
        yield from map(Detail, _assignment(run, counts))
    if artifacts.get("bvr"):
        yield _residuals(run)


def _selection(gains: dict[str, float], kept: set[str]) -> Entry:
    summary = f"All {len(gains)} columns separate the classes."
    if dropped := [name for name in gains if name not in kept]:
        summary = (
            f"Kept {len(kept)} of {counted(len(gains), 'column')}. Left out, as not separating "
            f"the classes: {listed(dropped, 30)}."
        )
    table = Table.of_records(
        "Variable selection",
        {"item": Column("item"), "verdict": Column("verdict"), "bic_gain": Column("BIC gain", 1)},
        [
            {"item": name, "kept": name in kept, "bic_gain": gains[name]}
            | {"verdict": "kept" if name in kept else "left out"}
            for name in sorted(gains, key=lambda name: -gains[name])
        ],
        name="selection",
        notes=(
            summary,
            "BIC gain: how far BIC falls when the item may differ by class, all else held fixed.",
        ),
        method=(
            "For each k, the items that separate the classes were selected by BIC; the others had "
            "one distribution in all classes (Marbac et al., 2020)."
        ),
    )
    is_long = len(gains) > _MOST_ITEMS_IN_SHORT
    return Detail(table, Remarks(table.title, [summary])) if is_long else table


def _class_columns(run: Run, decimals: int) -> dict[str, Column]:
    return {f"class_{c + 1}": Column(label, decimals) for c, label in class_labels(run).items()}


def _truth(run: Run, crossed: dict[str, Any]) -> Table:
    ari, nmi, accuracy = (number(run.metrics.get(name), 3) for name in TRUTH_INDICES)
    return Table.of_records(
        f"Known labels of {crossed['column']} by class",
        {"label": Column("label"), **_class_columns(run, 0)},
        [
            {"label": label} | {f"class_{c + 1}": count for c, count in enumerate(counts)}
            for label, counts in zip(crossed["labels"], crossed["counts"], strict=True)
        ],
        name="truth",
        notes=(f"Adjusted Rand index {ari}; NMI {nmi}; accuracy at the best matching {accuracy}.",),
        method=(
            f"The classes were compared with {crossed['column']}, which played no part in fitting "
            "them, by the adjusted Rand index."
        ),
    )


def _assignment(run: Run, counts: Floats) -> Iterator[Table]:
    labels = class_labels(run)

    def row_shares(name: str, title: str, header: str, crossed: Floats, note: str) -> Table:
        records = [
            {"class": c + 1}
            | {f"class_{j + 1}": float(crossed[c, j] / total) if total else None for j in labels}
            for c in labels
            for total in [crossed[c].sum()]
        ]
        columns = {"class": class_column(header, labels), **_class_columns(run, 3)}
        return Table.of_records(title, columns, records, name=name, notes=(note,))

    yield row_shares(
        "average_posteriors",
        "Average posterior probabilities",
        "assigned to",
        counts,
        "For those assigned to a class, the mean probability of being in each class.",
    )
    error = run.metrics["classification_error"] or 0.0
    yield row_shares(
        "classification",
        "Classification errors",
        "true class",
        counts.T,
        "For a class's true members, the probability of being assigned to each class. In all, "
        f"{error:.1%} of respondents are expected to be misassigned.",
    )


def _clear_residuals(run: Run) -> list[tuple[str, str, float]]:
    """The pairs whose residual is above the rule of thumb by more than chance gives among many."""
    return [
        (a, b, bvr)
        for a, b, bvr, df in run.outcome.artifacts.get("bvr", ())
        if (bvr - LARGE_RESIDUAL) * df > 2 * math.log(run.metrics["bvr_pairs"] or 1)
    ]


def correlated_measurements(run: Run) -> list[tuple[str, str]]:
    """The pairs that a full covariance would relieve, the worst first."""
    measured = set(run.outcome.artifacts.get("continuous", ()))
    return [(a, b) for a, b, _ in _clear_residuals(run) if {a, b} <= measured]


def _residuals(run: Run) -> Detail:
    largest = run.outcome.artifacts["bvr"]
    pairs, large = (int(run.metrics[f"bvr_{name}"] or 0) for name in ("pairs", "large"))
    clear = [f"{a} with {b} ({number(bvr, 1)})" for a, b, bvr in _clear_residuals(run)]
    summary = f"Above {LARGE_RESIDUAL}, the rule of thumb: {large:,} of {counted(pairs, 'pair')}"
    if clear:
        summary += (
            f", led by {listed(clear[:_PAIRS_NAMED])}. Columns that are related beyond their "
            "classes draw extra classes. Leave out one of two near-duplicates"
        )
        if correlated_measurements(run):
            summary += f", or let measurements correlate with {option('set', covariance='full')}"
        summary += "."
    else:
        summary += ", none by more than chance gives among so many." if large else "."
    notes = [summary]
    if len(largest) < pairs:
        notes.append(f"These are the {len(largest)} largest of {pairs:,}.")
    columns = {
        "first": Column("item"),
        "second": Column("with"),
        "bvr": Column("residual", 2),
        "df": Column("df", 0),
    }
    table = Table.of_records(
        "Bivariate residuals",
        columns,
        [dict(zip(columns, row, strict=True)) for row in largest],
        name="bivariate_residuals",
        notes=tuple(notes),
        method="Local independence was checked by the bivariate residuals of all pairs of items.",
    )
    return Detail(table, Remarks(table.title, [summary]) if clear and k_of(run) > 1 else None)
