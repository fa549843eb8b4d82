"""A column of known labels, which the classes are compared with and never fitted to."""

from collections.abc import Iterable, Iterator

import numpy as np

from partita.core.classes.finding import Field, Finding
from partita.core.classes.naming import class_labels
from partita.core.data.table import MISSING, Table
from partita.core.errors import InputError
from partita.core.experiment.run import Run
from partita.core.numerics.arrays import Ints
from partita.core.plugins.index import Index
from partita.core.wording import number

TRUTH_INDICES = ("truth_ari", "truth_nmi", "truth_accuracy")
MOST_LABELS = 100


def with_truth(indices: Iterable[Index], column: str) -> tuple[Index, ...]:
    """Those indices, with the column given to each that has the parameter `truth`."""
    return tuple(
        type(index)(**index.parameters() | {"truth": column})
        if "truth" in index.fields()
        else index
        for index in indices
    )


def known_labels(table: Table, name: str) -> tuple[Ints, tuple[str, ...]]:
    """Each row's position among the labels, or MISSING; and the labels."""
    column = table.column(name)
    answered, codes, labels = column.answered(), column.values, column.categories
    if not answered.any():
        raise InputError(f"--truth needs known labels, but column {name!r} is empty.")
    if not column.is_categorical:
        codes = np.full(table.rows, MISSING)
        found, codes[answered] = np.unique(column.values[answered], return_inverse=True)
        labels = tuple(f"{value:.15g}" for value in found[: MOST_LABELS + 1])
    # The cross-table is stored, so identifiers and measurements must not pass for labels.
    if len(labels) > min(MOST_LABELS, table.weights[answered].sum() / 2):
        raise InputError(
            f"--truth needs a few known groups, but column {name!r} has more than {MOST_LABELS} "
            "values or few that repeat. Name a column of groups, or form some with --recode."
        )
    return codes, labels


def truth_findings(run: Run) -> Iterator[Finding]:
    if (table := run.outcome.artifacts.get("truth_ari")) is None:
        return
    ari, nmi, accuracy = (number(run.metrics.get(name), 3) for name in TRUTH_INDICES)
    classes = {f"class_{c + 1}": Field(label, 0) for c, label in class_labels(run).items()}
    yield Finding(
        key="truth",
        title=f"Known labels of {table['column']} by class",
        fields={"label": Field("label", "text"), **classes},
        rows=[
            {"label": label} | {f"class_{c + 1}": count for c, count in enumerate(counts)}
            for label, counts in zip(table["labels"], table["counts"], strict=True)
        ],
        notes=(f"Adjusted Rand index {ari}; NMI {nmi}; accuracy at the best matching {accuracy}.",),
        method=(
            f"The classes were compared with {table['column']}, which played no part in fitting "
            "them, by the adjusted Rand index."
        ),
    )
