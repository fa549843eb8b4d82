"""Rows grouped by which columns they answered."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from partita.core.data.patterns import distinct_rows
from partita.core.data.table import Column
from partita.core.numerics.arrays import Bools, Ints


class Gaps(NamedTuple):
    answered: Bools
    """(patterns of missingness, columns)."""
    of_row: Ints
    rows: Ints
    """Pattern by pattern: those of pattern p are `rows[ends[p] : ends[p + 1]]`."""
    ends: Ints


def gaps_of(columns: Sequence[Column], rows: int) -> Gaps:
    answered = np.array([column.answered() for column in columns])
    marks = [
        Column(name="", kind="nominal", categories=("",), values=each.astype(np.int8) - 1)
        for each in answered
        if not each.all()
    ]
    example, of_row = distinct_rows(marks, rows)
    ends = np.concatenate([[0], np.bincount(of_row).cumsum()])
    by_pattern = np.argsort(of_row, kind="stable")
    return Gaps(np.ascontiguousarray(answered[:, example].T), of_row, by_pattern, ends)
