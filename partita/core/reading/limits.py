"""How large an input may be. Each limit is far above any real survey."""

import math

import numpy as np

from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.reading.raw_columns import Cells

MOST_ROWS = 20_000_000
MOST_COLUMNS = 100_000
MOST_CELLS = 500_000_000
MOST_CATEGORIES = 200
MOST_IMPUTED_COLUMNS = 500
MOST_FILE_BYTES = 4 * 2**30
MOST_WORKBOOK_BYTES = 2**30
MOST_WORKBOOK_CELLS = 50_000_000
LEAST_SIZE, GREATEST_SIZE = 1e-50, 1e50
"""Bounds on a column's largest number, whose fourth power must stay in a double."""


def refuse_beyond(found: int, most: int, what: str, fix: str) -> None:
    if found > most:
        raise InputError(f"There are {found:,} {what}, and the limit is {most:,}. {fix}")


def check_shape(rows: int, columns: int) -> None:
    fix = "Save the part that you need as a file of its own."
    refuse_beyond(columns, MOST_COLUMNS, "columns in the data", fix)
    refuse_beyond(rows, MOST_ROWS, "rows in the data", fix)
    refuse_beyond(rows * columns, MOST_CELLS, "cells in the data", fix)


def check_file_size(size: int) -> None:
    fix = "Save the columns that you need as a file of their own, or as Parquet."
    refuse_beyond(size, MOST_FILE_BYTES, "bytes in the file", fix)


def check_sizes(cells: Cells) -> None:
    """Refuse numbers whose powers would overflow or vanish, which would pass for no association."""
    sizes = np.abs(cells.numbers)
    largest = np.fmax.reduce(sizes, initial=0)
    is_tiny = 0 < largest < LEAST_SIZE and cells.distinct > 1
    is_huge = largest > GREATEST_SIZE
    if math.isinf(largest):
        at = int(np.nanargmax(sizes))
        raise InputError(
            f"There is an infinite value (inf) in {cells.place_of(at)}. Correct it, or add "
            f"{option('missing', str(cells.numbers[at]))}."
        )
    if is_huge and cells.is_numeric:
        at = int(np.nanargmax(sizes))
        raise InputError(
            f"{cells.numbers[at]} in {cells.place_of(at)} is too large to compute with: the limit "
            f"is {GREATEST_SIZE:g}. Declare it with {option('missing')} if it is a code, "
            "or use larger units."
        )
    if is_tiny and cells.is_numeric:
        raise InputError(
            f"The numbers in column {cells.name!r} are too small to compute with: none reaches "
            f"{LEAST_SIZE:g}. Use smaller units, or leave the column out with "
            f"{option('exclude')}."
        )
