"""The coefficient that suits a table when the user names none."""

import numpy as np

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.plugins.base import Scalar
from partita.core.reading.contents import holds_counts, is_frequency_table, is_unordered
from partita.core.wording import listed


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
    """Whether it is a symmetric matrix with fractions; whole numbers can be so by chance."""
    if not table.rows == len(table.columns) > 2:
        return False
    values = table.numbers()
    return bool(np.allclose(values, values.T, equal_nan=True) and np.nan_to_num(values % 1).any())
