"""A run's observed and fitted cells: from the data if they are at hand, else from the store."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from partita.core.experiment.run import Outcome, Run
from partita.core.numerics.arrays import Floats

if TYPE_CHECKING:
    from partita.core.data.table import Table


@dataclass(frozen=True, kw_only=True)
class Cells:
    """Counts and residuals, as arrays with an axis for each way."""

    ways: list[str]
    categories: list[list[str]]
    observed: Floats
    fitted: Floats
    adjusted_residuals: Floats


def cells_of(run: Run, table: Table | None = None) -> Cells | None:
    """A run's cells; None without the data, if they were too thin or too many to store."""
    artifacts = (run if table is None else with_cells(run, table)).outcome.artifacts
    if "observed" not in artifacts:
        return None
    arrays = {
        name: np.reshape(artifacts[name], artifacts["shape"])
        for name in ("observed", "fitted", "adjusted_residuals")
    }
    return Cells(ways=artifacts["ways"], categories=artifacts["categories"], **arrays)


def with_cells(run: Run, table: Table) -> Run:
    """The run with what the store may not keep: the names of rows, and thin cells."""
    from partita.core.contingency.spec import TableSpec

    if run.status != "done" or run.fingerprint != table.fingerprint:
        return run
    fields = run.spec["fields"]
    nested = {"ways": tuple(fields["ways"]), "terms": tuple(map(tuple, fields["terms"]))}
    return replace(run, own=run.own | Outcome(artifacts=TableSpec(**fields | nested).cells(table)))
