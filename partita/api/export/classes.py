"""Each respondent's class and posterior probabilities."""

from typing import Any

import numpy as np
import pandas as pd

from partita.api.export.formats import write_frame
from partita.api.export.rows import by_input_row
from partita.core.classes.estimation.stored import restore_fit
from partita.core.classes.inference.third_step import Assignment
from partita.core.classes.naming import class_titles
from partita.core.data.table import Dataset, Table
from partita.core.errors import InputError
from partita.core.experiment.run import Run
from partita.core.plugins.registry import Registry
from partita.report.overwriting import PathLike


def classes_frame(
    run: Run,
    table: Table,
    registry: Registry,
    fitted_to: Dataset | None = None,
    *,
    bch_weights: bool = False,
) -> pd.DataFrame:
    """For each input row: its identifier, `class`, and `probability_1` to `probability_k`.

    `table` is the fitted one, or new rows coded like the one it was `fitted_to`. Named classes
    add `class_name`, and `bch_weights` adds `bch_1` to `bch_k`.
    """
    fit = restore_fit(run, table, registry, fitted_to)
    numbers = fit.labels.astype(np.int64) + 1
    results: dict[str, Any] = {"class": numbers}
    labels = {position + 1: title for position, title in class_titles(run).items()}
    if any(run.class_names.values()):
        results["class_name"] = pd.Series(numbers).map(labels)
    results |= {f"probability_{c + 1}": column for c, column in enumerate(fit.posteriors.T)}
    own = fit.estimate.structure.exported(
        fit.patterns.table, fit.log_density, fit.solution.structure
    )
    results |= {name: values[fit.patterns.of_row] for name, values in own.items()}
    if bch_weights:
        if not (assignment := Assignment(fit, table.weights)).can_be_corrected:
            raise InputError(
                "There are no BCH weights, because some class is hardly anybody's most probable "
                "one. Use fewer classes."
            )
        results |= {f"bch_{c + 1}": each for c, each in enumerate(assignment.bch_weights().T)}
    frame = by_input_row(table, results)
    frame.attrs["value_labels"] = {"class": labels}
    return frame


def export_classes(
    run: Run,
    table: Table,
    path: PathLike,
    registry: Registry,
    *,
    force: bool = False,
    bch_weights: bool = False,
) -> None:
    """Write `classes_frame`, never over the table's own file."""
    frame = classes_frame(run, table, registry, bch_weights=bch_weights)
    write_frame(frame, path, inputs=[table.origin], force=force)
