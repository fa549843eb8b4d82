"""Contingency tables and their models as tables of text, for the terminal and the page."""

from collections.abc import Iterator

import numpy as np

from partita.core.contingency.fitted_cells import Cells
from partita.core.contingency.wording import findings
from partita.core.exhibits import Exhibit
from partita.core.experiment.run import Experiment, Run
from partita.core.wording import number, p_value

_LARGEST_SHOWN = 8
_LONGEST_GRID = 30
_NOTABLE = 1.96


def title(run: Run) -> str:
    artifacts = run.outcome.artifacts
    ways = zip(artifacts["ways"], artifacts["shape"], strict=True)
    crossed = " × ".join(f"{way} ({size})" for way, size in ways)
    return f"{crossed}, n = {run.metrics['counted']:,.0f}"


def exhibits(experiment: Experiment, run: Run, cells: Cells | None) -> Iterator[Exhibit]:
    """Those that do not apply have no rows and no notes."""
    yield models(experiment, run)
    yield nested(experiment, run)
    yield tests(run, cells)
    if cells is not None and run.metrics["df"]:
        yield from grids(run, cells) or [largest_residuals(cells)]


def models(experiment: Experiment, run: Run) -> Exhibit:
    """All models of the run's table."""
    ranked = sorted(_rivals(experiment, run), key=lambda each: each.metrics["bic"] or 0)
    rows = [
        [
            each.id,
            each.params["model"],
            number(each.metrics["g2"]),
            each.metrics["df"],
            p_value(each.metrics["g2_p_value"]),
            number((each.metrics["bic"] or 0) - (ranked[0].metrics["bic"] or 0), 1),
        ]
        for each in ranked
    ]
    headers = ["run", "model", "G²", "df", "p", "ΔBIC"]
    return Exhibit("Models, by BIC", headers, rows * (len(rows) > 1), 2)


def nested(experiment: Experiment, run: Run) -> Exhibit:
    """Of many tests, those of the run's model."""
    details, rivals = experiment.conclusion.details, {each.id for each in _rivals(experiment, run)}
    parts = [details, *(part["details"] for part in details.get("parts", ()))]
    found = [t for part in parts for t in part.get("comparisons", ()) if t["larger"] in rivals]
    if len(found) > _LARGEST_SHOWN:
        found = [test for test in found if run.id in (test["smaller"], test["larger"])]
    rows = [
        [
            f"{t['smaller']} → {t['larger']}",
            t["adds"],
            number(t["g2"]),
            t["df"],
            p_value(t["p_value"]),
        ]
        for t in found
    ]
    name = "Nested models: a small p says that the added terms matter"
    return Exhibit(name, ["runs", "adds", "ΔG²", "df", "p"], rows, 2)


def tests(run: Run, cells: Cells | None) -> Exhibit:
    metrics = run.metrics
    named = [("Pearson's χ²", "chi2", "p_value"), ("likelihood ratio G²", "g2", "g2_p_value")]
    rows = [
        [name, number(metrics[value]), metrics["df"], p_value(metrics[p])]
        for name, value, p in named
        if metrics["df"]
    ]
    if metrics.get("fisher_p_value") is not None:
        rows.append(["Fisher's exact, two-sided", "", "", p_value(metrics["fisher_p_value"])])
    notes = findings(run)
    if cells is None:
        notes.append(
            "The store keeps no cells of this table; the command shows them from the data."
        )
    name = "Tests of independence" if "cramers_v" in metrics else f"Model {run.params['model']}"
    return Exhibit(name, ["test", "value", "df", "p"], rows, 1, notes)


def grids(run: Run, cells: Cells, *, turned: bool = False) -> list[Exhibit]:
    """The counts and residuals of a two-way table; nothing for a larger one."""
    if "cramers_v" not in run.metrics or max(cells.observed.shape) > _LONGEST_GRID:
        return []
    axes = (1, 0) if turned else (0, 1)
    corner, (labels, names) = cells.ways[axes[0]], (cells.categories[axis] for axis in axes)
    counts = cells.observed.transpose(axes)
    counts = np.c_[counts, counts.sum(axis=1)]
    counts = np.vstack([counts, counts.sum(axis=0)])
    totalled = zip([*labels, "total"], counts, strict=True)
    residuals = zip(labels, cells.adjusted_residuals.transpose(axes), strict=True)
    shown = [[label, *(f"{count:,.0f}" for count in row)] for label, row in totalled]
    marked = [[label, *map(_marked, row)] for label, row in residuals]
    return [
        Exhibit("Counts", [corner, *names, "total"], shown, 1),
        Exhibit(f"Adjusted residuals (* beyond ±{_NOTABLE})", [corner, *names], marked, 1),
    ]


def largest_residuals(cells: Cells) -> Exhibit:
    sizes = np.abs(cells.adjusted_residuals).round(6)
    largest = np.argsort(-sizes, axis=None, kind="stable")[:_LARGEST_SHOWN]
    rows = [
        [
            ", ".join(labels[at] for labels, at in zip(cells.categories, cell, strict=True)),
            f"{cells.observed[cell]:,.0f}",
            number(cells.fitted[cell], 1),
            number(cells.adjusted_residuals[cell]),
        ]
        for cell in zip(*np.unravel_index(largest, sizes.shape), strict=True)
    ]
    notable = f"{(sizes > _NOTABLE).sum():,} of {sizes.size:,} beyond ±{_NOTABLE}"
    headers = [", ".join(cells.ways), "observed", "fitted", "residual"]
    return Exhibit(f"Largest adjusted residuals ({notable})", headers, rows, 1)


def _rivals(experiment: Experiment, run: Run) -> list[Run]:
    """A sweep may hold other tables too."""
    crossed = run.fingerprint, run.own.artifacts["ways"]
    return [r for r in experiment.runs if (r.fingerprint, r.own.artifacts.get("ways")) == crossed]


def _marked(residual: float) -> str:
    return f"{'*' * bool(abs(residual) > _NOTABLE)}{round(residual, 1) + 0:+.1f}"
