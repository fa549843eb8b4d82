"""The coefficient that suits a table when the user names none."""

import numpy as np

from partita.core.errors import InputError
from partita.core.plugins.base import Scalar
from partita.core.reading.roles import is_id_name
from partita.core.table import Column, Table
from partita.core.wording import listed

TOP_OF_RATING_SCALES = 10
_MOST_SCALES, _SHARE_OF_ZEROS = 3, 1 / 3


def auto_coefficient(table: Table) -> tuple[str, dict[str, Scalar], str]:
    """The coefficient's name, its parameters, and the reason in a sentence."""
    if unordered := [column.name for column in table.columns if is_unordered(column)]:
        verb = "holds" if len(unordered) == 1 else "hold"
        return "mixed", {}, f"{listed(unordered, 3)} {verb} categories that have no order."
    if is_frequency_table(table):
        return "affinity", {}, "The table holds counts in named rows, so profiles are compared."
    if _is_symmetric(table):
        raise InputError(
            "The table is square and symmetric, as a matrix of correlations is. If it is one, add "
            "--matrix, and --n for the number of rows behind it. If its rows are observations, "
            "add --coefficient pearson."
        )
    sizes = {len(column.categories) for column in table.columns}
    what = "yes/no items" if sizes == {2} else "measurements" if sizes == {0} else "ratings"
    what = "numbers" if 0 in sizes and len(sizes) > 1 else what
    reason = f"The columns are {what}; the sign is ignored, so reversed ones stay with their group."
    if holds_counts(table):
        reason += " If they are counts, whose rows differ in size, use --coefficient affinity."
    return "pearson", {"absolute": True}, reason


def _is_symmetric(table: Table) -> bool:
    """Small tables of whole numbers can be so by chance."""
    if not table.rows == len(table.columns) > 2:
        return False
    values = table.numbers()
    return bool(np.allclose(values, values.T, equal_nan=True) and np.nan_to_num(values % 1).any())


def is_unordered(column: Column) -> bool:
    """Whether no numbers can stand for the answers. Any two answers can be 0 and 1."""
    return column.kind == "nominal" and len(column.categories) > 2


def is_frequency_table(table: Table) -> bool:
    """Counts in rows that have names."""
    if table.row_labels is None or identifies_respondents(table):
        return False
    return holds_counts(table) and not all(str(label).isdigit() for label in table.row_labels)


def holds_counts(table: Table) -> bool:
    """Whole numbers from 0, which do not stay on a short rating scale."""
    if table.weighting != "none":
        return False
    tops, zeros = [], []
    for column in table.columns:
        if column.categories and not column.scores:
            return False
        values = column.numbers()[column.answered()]
        if (values < 0).any() or (values != np.floor(values)).any():
            return False
        tops.append(values.max(initial=0))
        zeros.append(len(values) - np.count_nonzero(values))
    is_beyond = np.greater(tops, TOP_OF_RATING_SCALES)
    # Counts of rare things are full of zeros and end anywhere; ratings end where their scale does.
    are_rare = sum(zeros) >= _SHARE_OF_ZEROS * table.rows * len(tops)
    if are_rare and len(set(tops)) > _MOST_SCALES:
        return True
    # One age or income among ratings from 1, or among yes/no items, makes no table of counts.
    are_ratings = ~is_beyond & (np.equal(zeros, 0) | np.equal(tops, 1))
    return bool(is_beyond.sum() > are_ratings.sum())


def identifies_respondents(table: Table) -> bool:
    """Whether the column that labels the rows is called id, respondent or the like."""
    name = table.roster.id_name if table.roster else None
    # The reader calls a nameless first column "row".
    return name is not None and name != "row" and is_id_name(name)
