"""A column of known labels, which the classes are compared with and never fitted to."""

import numpy as np

from partita.core.data.table import MISSING, Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Ints

TRUTH_INDICES = ("truth_ari", "truth_nmi", "truth_accuracy")
MOST_LABELS = 100


def known_labels(table: Table, name: str) -> tuple[Ints, tuple[str, ...]]:
    """Each row's position among the labels, or MISSING; and the labels."""
    column = table.column(name)
    answered, codes, labels = column.answered(), column.values, column.categories
    if not answered.any():
        raise InputError(f"{option('truth')} needs known labels, but column {name!r} is empty.")
    if not column.is_categorical:
        codes = np.full(table.rows, MISSING)
        found, codes[answered] = np.unique(column.values[answered], return_inverse=True)
        labels = tuple(f"{value:.15g}" for value in found[: MOST_LABELS + 1])
    # The cross-table is stored, so identifiers and measurements must not pass for labels.
    if len(labels) > min(MOST_LABELS, table.weights[answered].sum() / 2):
        raise InputError(
            f"{option('truth')} needs a few known groups, but column {name!r} has more than "
            f"{MOST_LABELS} values or few that repeat. Name a column of groups, or form some with "
            f"{option('recode')}."
        )
    return codes, labels
