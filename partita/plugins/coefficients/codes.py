"""Columns as small whole numbers, for coefficients that only see which values tie or are larger."""

from collections.abc import Sequence

import numpy as np

from partita.core.data.table import Column
from partita.core.numerics.arrays import Ints


def dense_codes(columns: Sequence[Column]) -> tuple[Ints, Ints]:
    """(variables, rows) codes, 1, 2… in the order of the values and 0 if missing; and the tops."""
    codes = np.empty((len(columns), len(columns[0].values)), np.uint32)
    sizes = np.empty(len(columns), np.int64)
    for at, column in enumerate(columns):
        if column.is_categorical:
            codes[at], sizes[at] = column.values, len(column.categories)
            codes[at] += 1
        else:
            distinct, positions = np.unique(column.values, return_inverse=True)
            codes[at], sizes[at] = (positions + 1) * column.answered(), len(distinct)
    return codes, sizes
