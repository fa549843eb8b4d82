"""Whether the rows of a table are respondents, or categories with their counts."""

from math import prod

import numpy as np

from partita.core.data.table import Column, Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.reading.contents import TOP_OF_RATING_SCALES, identifies_respondents
from partita.core.wording import counted, listed

_FEW_ROWS = 12


def layout_of(table: Table, wanted: str | None) -> str:
    """Whether the rows are respondents or patterns of answers, or categories with counts."""
    if wanted is not None:
        return wanted
    if table.weighting != "none":
        return "rows"
    if column_of_remarks(table):
        return "counts"
    if not all(map(_holds_numbers, table.columns)):
        _refuse_undeclared_counts(table)
        _refuse_words_among_counts(table)
        return "rows"
    few = table.rows <= _FEW_ROWS
    if _has_named_rows(table):
        return "counts" if few or np.nanmax(table.numbers()) > TOP_OF_RATING_SCALES else "rows"
    is_array = not table.origin and table.names == [str(at) for at in range(len(table.columns))]
    if few and not is_array:
        raise InputError(
            f"These {counted(table.rows, 'row')} of numbers can be read in several ways. If "
            f"{table.names[0]!r} names the rows of a two-way table, give "
            f"{option('id', table.names[0])}. If every column holds counts, give "
            f"{option('layout', 'counts')}; if one does, {option('weight', 'COLUMN')}; if rows "
            f"are respondents, {option('layout', 'rows')}."
        )
    if few:
        return "counts"
    _refuse_undeclared_counts(table)
    return "rows"


def _holds_numbers(column: Column) -> bool:
    """Whether a column holds numbers. Codes with value labels are answers instead."""
    worded = any(label[:1].isalpha() for label in column.categories)
    return not column.is_categorical or (bool(column.scores) and not worded)


def _has_named_rows(table: Table) -> bool:
    if table.row_labels is None or identifies_respondents(table):
        return False
    # A filtered DataFrame's index is the old positions, which name nothing.
    nameless = not table.origin and (not table.roster or table.roster.id_name in ("", "index"))
    return not (nameless and table.row_labels.dtype.kind in "iu")


def column_of_remarks(table: Table) -> str | None:
    """The one column of words beside named rows of counts. Alone, it crosses with nothing."""
    words = [column.name for column in table.columns if not _holds_numbers(column)]
    large = sum(not column.is_categorical for column in table.columns)
    return words[0] if len(words) == 1 and large > 1 and _has_named_rows(table) else None


def _refuse_undeclared_counts(table: Table) -> None:
    """Refuse a list of cells whose column of counts was not declared.

    A list of cells may lack the empty ones. So many respondents would not all differ.
    """
    factors = [column for column in table.columns if not _holds_numbers(column)]
    numbers = [column.name for column in table.columns if _holds_numbers(column)]
    most_cells = table.rows**2 // 2
    if not factors:
        # Among codes, only a complete list shows that the last column is not one of them.
        factors, numbers, most_cells = list(table.columns[:-1]), numbers[-1:], table.rows
    if len(factors) < 2 or len(numbers) != 1:
        return
    cells = prod(len(column.categories) for column in factors)
    if table.rows <= cells <= most_cells:
        patterns = np.unique([column.values for column in factors], axis=1)
        if patterns.shape[1] == table.rows:
            raise InputError(
                f"Each combination of {listed(column.name for column in factors)} has one row "
                f"at most, so {numbers[0]!r} seems to hold their counts. Give "
                f"{option('weight', numbers[0])}; or {option('layout', 'rows')} if it is an "
                "answer."
            )


def _refuse_words_among_counts(table: Table) -> None:
    words = [column.name for column in table.columns if not _holds_numbers(column)]
    large = sum(not column.is_categorical for column in table.columns)
    if _has_named_rows(table) and large > len(words):
        raise InputError(
            f"This looks like a two-way table of counts, but for the words in {listed(words)}. "
            f"Give {option('exclude', ','.join(words))}; or, if rows are respondents, choose "
            f"categorical {option('columns')}."
        )


def ways_in(table: Table, layout: str) -> tuple[str, ...]:
    """The names that a model can use."""
    if layout == "rows":
        return tuple(column.name for column in table.columns if len(column.categories) != 1)
    name = table.roster.id_name if table.roster else ""
    return name if name not in ("", "column") else "row", "column"
