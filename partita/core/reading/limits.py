"""How large an input may be. Each limit is far above any real survey."""

from partita.core.errors import InputError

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
