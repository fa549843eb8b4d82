"""Rows with the same answers, collapsed into one weighted row."""

from dataclasses import dataclass, replace

import numpy as np

from partita.core.data.table import Column, Table
from partita.core.numerics.arrays import Ints

_LARGEST_KEY = 2**62


@dataclass(frozen=True)
class Patterns:
    table: Table
    """The distinct rows, in an order that does not depend on the order of the input.
    Where a unit has several rows, all are kept, unit by unit."""
    of_row: Ints
    """The pattern of each row of the input."""


def patterns_of(table: Table) -> Patterns:
    return table.shared.get("patterns", None, lambda: _collapse(table))


def distinct_rows(columns: list[Column], rows: int) -> tuple[Ints, Ints]:
    """One row for each combination of the columns' values, and each row's combination."""
    key, bound = np.zeros(rows, np.int64), 1
    for column in columns:
        if column.is_categorical:
            digits, radix = column.values, len(column.categories) + 1
        else:
            found, digits = np.unique(column.values, return_inverse=True)
            radix = len(found)
        if bound * radix > _LARGEST_KEY:
            key, bound = np.unique(key, return_inverse=True)[1], rows
        key *= radix
        key += digits
        bound *= radix
    found, of_row = np.unique(key, return_inverse=True)
    example = np.empty(len(found), np.intp)
    example[of_row] = np.arange(rows)
    return example, of_row


def _collapse(table: Table) -> Patterns:
    if table.unit_of_row is None:
        example, of_row = distinct_rows([*table.columns, *table.extras], table.rows)
    else:
        example = np.argsort(table.unit_of_row, kind="stable")
        of_row = np.argsort(example)
    anonymous = replace(table, row_labels=None, source_rows=None)
    weights = np.bincount(of_row, table.weights).astype(np.float64)
    return Patterns(replace(anonymous.take(example), weights=weights), of_row)
