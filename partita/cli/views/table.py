"""Contingency tables and log-linear models in the terminal."""

from __future__ import annotations

from dataclasses import replace
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from partita.cli.terminal import bullets, console, heading, text
from partita.cli.views.exhibits import print_exhibits
from partita.core.contingency import exhibits
from partita.core.contingency.fitted_cells import Cells, cells_of, with_cells
from partita.core.exhibits import Exhibit
from partita.core.experiment.run import Experiment, Run

if TYPE_CHECKING:
    from partita.core.data.table import Dataset, Table

_MOST_CELLS_IN_JSON = 10_000


def print_experiment(experiment: Experiment, table: Table | None = None) -> None:
    best = experiment.recommended
    if best is None:
        return
    heading(exhibits.title(best))
    if experiment.conclusion.reasons:
        bullets(experiment.conclusion.reasons)
    print_exhibits([exhibits.models(experiment, best), exhibits.nested(experiment, best)])
    _print_model(best, cells_of(best, table))


def print_run(run: Run, dataset: Dataset) -> None:
    heading(exhibits.title(run))
    _print_model(run, cells_of(run))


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


def _print_model(run: Run, cells: Cells | None) -> None:
    """With the whole of a two-way table if the terminal has room for it, turned if need be."""
    print_exhibits([exhibits.tests(run, cells)])
    if cells is not None and run.metrics["df"]:
        layouts = (exhibits.grids(run, cells, turned=turned) for turned in (False, True))
        fitting = next((grids for grids in layouts if all(map(_fits, grids))), [])
        print_exhibits(fitting or [exhibits.largest_residuals(cells)])


def _fits(grid: Exhibit) -> bool:
    columns = zip(grid.headers, *grid.rows, strict=True)
    first, *rest = (max(text(cell).cell_len for cell in column) for column in columns)
    return min(first, 20) + sum(rest) + 2 * len(rest) <= console().width
