"""The tables of log-linear models: their comparison, tests, counts and residuals."""

import numpy as np

from partita.core.contingency.fitted_cells import Cells
from partita.core.experiment.run import Experiment, Run
from partita.report.document import Column, Table
from partita.report.formats import count, p_value

_LARGEST_SHOWN = 8
_LONGEST_GRID = 30
_NOTABLE = 1.96
_TEST = Column("df", 0), Column("p", p_value)


def models(experiment: Experiment, run: Run) -> Table:
    """All models by BIC; no rows if the run's is the only one."""
    ranked = sorted(_of_same_table(experiment, run), key=lambda each: each.metrics["bic"] or 0)
    least = ranked[0].metrics["bic"] or 0
    rows = [
        [
            each.id,
            each.params["model"],
            *(each.metrics[name] for name in ("g2", "df", "g2_p_value")),
            (each.metrics["bic"] or 0) - least,
        ]
        for each in ranked
    ]
    columns = [Column("run"), Column("model"), Column("G²", 2), *_TEST, Column("ΔBIC", 1)]
    return Table("Models, by BIC", columns, rows if len(rows) > 1 else [])


def nested(experiment: Experiment, run: Run) -> Table:
    """The likelihood-ratio tests; of many, only those of the run's model."""
    found = experiment.conclusion.details.get("comparisons", ())
    if len(found) > _LARGEST_SHOWN:
        found = [test for test in found if run.id in (test["smaller"], test["larger"])]
    rows = [
        [f"{t['smaller']} → {t['larger']}", t["adds"], t["g2"], t["df"], t["p_value"]]
        for t in found
    ]
    columns = [Column("runs"), Column("adds"), Column("ΔG²", 2), *_TEST]
    return Table("Nested models: a small p says that the added terms matter", columns, rows)


def tests(run: Run, cells: Cells | None) -> Table:
    metrics = run.metrics
    named = [("Pearson's χ²", "chi2", "p_value"), ("likelihood ratio G²", "g2", "g2_p_value")]
    rows = [
        [name, metrics[value], metrics["df"], metrics[p]]
        for name, value, p in named
        if metrics["df"]
    ]
    if metrics.get("fisher_p_value") is not None:
        rows.append(["Fisher's exact, two-sided", "", "", metrics["fisher_p_value"]])
    absent = "The store keeps no cells of this table; the command shows them from the data."
    title = "Tests of independence" if "cramers_v" in metrics else f"Model {run.params['model']}"
    columns = [Column("test"), Column("value", 2), *_TEST]
    return Table(title, columns, rows, [absent] if cells is None else [])


def has_grids(run: Run, cells: Cells) -> bool:
    """Whether it is a two-way table that is small enough to be shown whole."""
    return "cramers_v" in run.metrics and max(cells.observed.shape) <= _LONGEST_GRID


def grids(cells: Cells, *, turned: bool = False) -> list[Table]:
    """The counts and the residuals of a two-way table."""
    axes = (1, 0) if turned else (0, 1)
    corner = Column(cells.ways[axes[0]])
    labels, names = (cells.categories[axis] for axis in axes)
    counts = cells.observed.transpose(axes)
    counts = np.c_[counts, counts.sum(axis=1)]
    counts = np.vstack([counts, counts.sum(axis=0)])
    residuals = cells.adjusted_residuals.transpose(axes)
    return [
        Table(
            "Counts",
            [corner, *(Column(name, count) for name in (*names, "total"))],
            [[label, *row] for label, row in zip([*labels, "total"], counts.tolist(), strict=True)],
        ),
        Table(
            f"Adjusted residuals (* beyond ±{_NOTABLE})",
            [corner, *(Column(name, _marked) for name in names)],
            [[label, *row] for label, row in zip(labels, residuals.tolist(), strict=True)],
        ),
    ]


def largest_residuals(cells: Cells) -> Table:
    sizes = np.abs(cells.adjusted_residuals).round(6)
    largest = np.argsort(-sizes, axis=None, kind="stable")[:_LARGEST_SHOWN]
    rows = [
        [
            ", ".join(labels[at] for labels, at in zip(cells.categories, cell, strict=True)),
            *(each[cell] for each in (cells.observed, cells.fitted, cells.adjusted_residuals)),
        ]
        for cell in zip(*np.unravel_index(largest, sizes.shape), strict=True)
    ]
    notable = f"{(sizes > _NOTABLE).sum():,} of {sizes.size:,} beyond ±{_NOTABLE}"
    figures = Column("observed", count), Column("fitted", 1), Column("residual", 2)
    columns = [Column(", ".join(cells.ways)), *figures]
    return Table(f"Largest adjusted residuals ({notable})", columns, rows)


def _of_same_table(experiment: Experiment, run: Run) -> list[Run]:
    crossed = run.fingerprint, run.own.artifacts["ways"]
    return [r for r in experiment.runs if (r.fingerprint, r.own.artifacts.get("ways")) == crossed]


def _marked(residual: float) -> str:
    return f"{'*' if abs(residual) > _NOTABLE else ''}{round(residual, 1) + 0:+.1f}"
