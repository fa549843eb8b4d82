"""The coefficient that suits a table when the user names none."""

import numpy as np

from partita.core.plugins.base import Scalar
from partita.core.table import Column, Table
from partita.core.wording import listed

_TOP_OF_RATING_SCALES = 10


def auto_coefficient(table: Table) -> tuple[str, dict[str, Scalar], str]:
    """The coefficient's name, its parameters, and the reason in a sentence."""
    if unordered := [column.name for column in table.columns if is_unordered(column)]:
        verb = "holds" if len(unordered) == 1 else "hold"
        return "mixed", {}, f"{listed(unordered, 3)} {verb} categories that have no order."
    if is_frequency_table(table):
        return "affinity", {}, "The table holds counts in named rows, so profiles are compared."
    sizes = {len(column.categories) for column in table.columns}
    what = "yes/no items" if sizes == {2} else "measurements" if 0 in sizes else "ratings"
    reason = f"The columns are {what}; the sign is ignored, so reversed ones stay with their group."
    return "pearson", {"absolute": True}, reason


def is_unordered(column: Column) -> bool:
    """Whether no numbers can stand for the answers. Any two answers can be 0 and 1."""
    return column.kind == "nominal" and len(column.categories) > 2


def is_frequency_table(table: Table) -> bool:
    """Named rows of whole numbers from 0, which do not stay on a short rating scale."""
    if table.row_labels is None or table.weighting != "none":
        return False
    beyond_ratings = 0
    for column in table.columns:
        if column.is_categorical and not column.scores:
            return False
        values = column.numbers()
        if not ((values >= 0) & (values == np.floor(values))).all():
            return False
        beyond_ratings += values.max() > _TOP_OF_RATING_SCALES
    # One age or income among ratings makes no table of counts.
    return 4 * beyond_ratings > len(table.columns) and _are_names(table)


def _are_names(table: Table) -> bool:
    """Respondents' numbers are no names."""
    labels = () if table.row_labels is None else table.row_labels
    return not all(str(label).replace(".", "", 1).isdigit() for label in labels)
