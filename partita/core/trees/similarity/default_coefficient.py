"""The coefficient that suits a table when the user names none."""

import numpy as np

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.plugins.base import Scalar
from partita.core.reading.abundances import holds_abundances
from partita.core.reading.contents import is_frequency_table, is_unordered
from partita.core.trees.similarity.correlations import has_correlations


def auto_coefficient(table: Table, *, by_stat: bool = False) -> tuple[str, dict[str, Scalar], str]:
    """The coefficient's name, its parameters, and the kind of data that calls for it.

    `by_stat` asks for the published method, which compares items by their correlations.
    """
    if any(map(is_unordered, table.columns)):
        return "mixed", {}, "unordered"
    if is_frequency_table(table):
        return "affinity", {}, "frequencies"
    if _is_symmetric(table):
        raise InputError(
            "The table is square and symmetric, as a matrix of correlations is. If it is one, "
            f"add {option('matrix', True)}, and {option('n')} for the number of rows behind it. "
            f"If its rows are observations, add {option('coefficient', 'pearson')}."
        )
    match holds_abundances(table):
        case True:
            return "affinity", {}, "abundances"
        case None:
            raise InputError(
                "The values could be counts or scores, which are compared in different ways. For "
                "counts or abundances, such as species by site, add "
                f"{option('coefficient', 'affinity')}. For ratings, scores or measurements, add "
                f"{option('coefficient', 'loadings')}."
            )
    if has_correlations(table) and not by_stat:
        return "loadings", {}, "ordered"
    return "pearson", {"absolute": True}, "ordered"


def _is_symmetric(table: Table) -> bool:
    """Whether it is a symmetric matrix with fractions; whole numbers can be so by chance."""
    if not table.rows == len(table.columns) > 2:
        return False
    values = table.numbers()
    return bool(np.allclose(values, values.T, equal_nan=True) and np.nan_to_num(values % 1).any())
