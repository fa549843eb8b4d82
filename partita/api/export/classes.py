"""Each respondent's class and posterior probabilities."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from partita.api.export.formats import write_frame
from partita.api.export.rows import by_input_row
from partita.core.classes.fit import ClassFit
from partita.core.plugins.registry import Registry
from partita.core.runs import Run
from partita.core.table import Table
from partita.core.targets import PathLike


def classes_frame(
    run: Run, table: Table, registry: Registry, names: Mapping[int, str] | None = None
) -> pd.DataFrame:
    """For each input row: its identifier, `class`, and `probability_1` to `probability_k`.

    `table` is the fitted one, or new rows coded like it. `names` adds the column `class_name`.
    """
    fit = ClassFit.restore(run, table, registry)
    numbers = fit.labels.astype(np.int64) + 1
    results: dict[str, Any] = {"class": numbers}
    if names:
        results["class_name"] = pd.Series(numbers).map(names)
    results |= {f"probability_{c + 1}": column for c, column in enumerate(fit.posteriors.T)}
    frame = by_input_row(table, results)
    labels = names or {number: f"Class {number}" for number in range(1, fit.k + 1)}
    frame.attrs["value_labels"] = {"class": dict(labels)}
    return frame


def export_classes(
    run: Run, table: Table, path: PathLike, registry: Registry, *, inputs: Iterable[object] = ()
) -> None:
    """Write `classes_frame`, never over the table's own file or one of the `inputs`."""
    write_frame(classes_frame(run, table, registry), path, inputs=[table.origin, *inputs])
