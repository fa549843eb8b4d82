"""Contingency tables and log-linear models in the terminal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from partita.cli.terminal import bullets, console, heading, print_table, say, text
from partita.core.contingency.cells import Cells, cells_of, with_cells
from partita.core.contingency.wording import findings, p_value
from partita.core.runs import Experiment, Run
from partita.core.wording import number

if TYPE_CHECKING:
    from partita.core.table import Dataset, Table

_MOST_CELLS_IN_JSON = 10_000
_MOST_ROWS_SHOWN = 30
_LARGEST_SHOWN = 8
_NOTABLE = 1.96


def print_experiment(experiment: Experiment, table: Table | None = None) -> None:
    best = experiment.recommended
    if best is None:
        return
    _print_title(best)
    if experiment.conclusion.reasons:
        bullets(experiment.conclusion.reasons)
    done = [run for run in experiment.runs if run.status == "done"]
    if len(done) > 1:
        _print_models(done)
        _print_comparisons(experiment)
    _print_model(best, cells_of(best, table), "Lowest BIC" if len(done) > 1 else "Model")


def print_run(run: Run, dataset: Dataset) -> None:
    _print_title(run)
    _print_model(run, cells_of(run), "Model")


def run_json(run: Run, dataset: Dataset) -> dict[str, Any]:
    artifacts = run.outcome.artifacts
    document = {"ways": artifacts["ways"], "shape": artifacts["shape"]}
    if (cells := cells_of(run)) is not None:
        for name, value in vars(cells).items():
            document[name] = value.tolist() if isinstance(value, np.ndarray) else value
    return document


def for_json(experiment: Experiment, table: Table) -> Experiment:
    """With the cells that are not stored, which whoever holds the data may see."""

    def filled(run: Run) -> Run:
        small = prod(run.outcome.artifacts.get("shape", ())) <= _MOST_CELLS_IN_JSON
        return with_cells(run, table) if small else run

    return replace(experiment, runs=tuple(map(filled, experiment.runs)))


def _print_title(run: Run) -> None:
    artifacts = run.outcome.artifacts
    ways = (
        f"{way} ({size})" for way, size in zip(artifacts["ways"], artifacts["shape"], strict=True)
    )
    heading(f"{' × '.join(ways)}, n = {run.metrics['counted']:,.0f}")


def _print_models(runs: Sequence[Run]) -> None:
    ranked = sorted(runs, key=lambda run: run.metrics["bic"] or 0)
    lowest = ranked[0].metrics["bic"] or 0
    heading("Models, by BIC")
    rows = (
        [
            run.id,
            run.params["model"],
            number(run.metrics["g2"]),
            run.metrics["df"],
            p_value(run.metrics["g2_p_value"]),
            number((run.metrics["bic"] or 0) - lowest, 1),
        ]
        for run in ranked
    )
    print_table(["run", "model", "G²", "df", "p", "ΔBIC"], rows, left=2)


def _print_comparisons(experiment: Experiment) -> None:
    tests, best = experiment.conclusion.details["comparisons"], experiment.conclusion.recommended
    title = "Nested models: a small p says that the added terms matter"
    if len(tests) > _LARGEST_SHOWN:
        tests = [test for test in tests if best in (test["smaller"], test["larger"])]
    if not tests:
        return
    heading(title)
    rows = (
        [
            f"{t['smaller']} → {t['larger']}",
            t["adds"],
            number(t["g2"]),
            t["df"],
            p_value(t["p_value"]),
        ]
        for t in tests
    )
    print_table(["runs", "adds", "ΔG²", "df", "p"], rows, left=2)


def _print_model(run: Run, cells: Cells | None, title: str) -> None:
    two_way = "cramers_v" in run.metrics
    heading("Tests of independence" if two_way else f"{title}: {run.params['model']}")
    if run.metrics["df"]:
        _print_tests(run)
        say()
    bullets(findings(run))
    if cells is None:
        say("The store keeps no cells of this table; run the command on the data to see them.")
    elif run.metrics["df"] and not (two_way and _print_grids(cells)):
        _print_largest_residuals(cells)


def _print_tests(run: Run) -> None:
    metrics = run.metrics
    rows = [
        ["Pearson's χ²", number(metrics["chi2"]), metrics["df"], p_value(metrics["p_value"])],
        [
            "likelihood ratio G²",
            number(metrics["g2"]),
            metrics["df"],
            p_value(metrics["g2_p_value"]),
        ],
    ]
    if metrics.get("fisher_p_value") is not None:
        rows.append(["Fisher's exact, two-sided", "", "", p_value(metrics["fisher_p_value"])])
    print_table(["test", "value", "df", "p"], rows, left=1)


def _print_grids(cells: Cells) -> bool:
    """The whole two-way table and its residuals, turned if need be. Says whether they fitted."""
    if max(cells.observed.shape) > _MOST_ROWS_SHOWN:
        return False
    for axes in ((0, 1), (1, 0)):
        labels, names = (cells.categories[axis] for axis in axes)
        counts = cells.observed.transpose(axes)
        counts = np.c_[counts, counts.sum(axis=1)]
        counts = np.vstack([counts, counts.sum(axis=0)])
        shown = [[f"{count:,.0f}" for count in row] for row in counts]
        marked = [[*map(_marked, row)] for row in cells.adjusted_residuals.transpose(axes)]
        corner = cells.ways[axes[0]]
        grids = {
            "Counts": _grid([corner, *names, "total"], [*labels, "total"], shown),
            "Adjusted residuals (* beyond ±1.96)": _grid([corner, *names], labels, marked),
        }
        if all(map(_fits, grids.values())):
            for title, (headers, *rows) in grids.items():
                heading(title)
                print_table(headers, rows, left=1)
            return True
    return False


def _grid(headers: list[str], labels: list[str], rows: list[list[str]]) -> list[list[str]]:
    return [headers, *([label, *row] for label, row in zip(labels, rows, strict=True))]


def _fits(grid: list[list[str]]) -> bool:
    first, *rest = (max(text(c).cell_len for c in column) for column in zip(*grid, strict=True))
    return min(first, 20) + sum(rest) + 2 * len(rest) <= console().width


def _marked(residual: float) -> str:
    return f"{'*' * bool(abs(residual) > _NOTABLE)}{round(residual, 1) + 0:+.1f}"


def _print_largest_residuals(cells: Cells) -> None:
    sizes = np.abs(cells.adjusted_residuals).round(6)
    largest = np.argsort(-sizes, axis=None, kind="stable")[:_LARGEST_SHOWN]
    notable = f"{(sizes > _NOTABLE).sum():,} of {sizes.size:,} beyond ±1.96"
    heading(f"Largest adjusted residuals ({notable})")
    rows = (
        [
            ", ".join(labels[at] for labels, at in zip(cells.categories, cell, strict=True)),
            f"{cells.observed[cell]:,.0f}",
            number(cells.fitted[cell], 1),
            number(cells.adjusted_residuals[cell]),
        ]
        for cell in zip(*np.unravel_index(largest, sizes.shape), strict=True)
    )
    print_table([", ".join(cells.ways), "observed", "fitted", "residual"], rows, left=1)
