"""Further header rows below the names: wording, units, and the items of a matrix question."""

from collections.abc import Sequence

import numpy as np

from partita.core.messages import option
from partita.core.reading.layout import is_second_header, name_columns
from partita.core.reading.missing import is_marker
from partita.core.reading.numerals import is_number
from partita.core.reading.raw_columns import Cells, Sheet, tidy
from partita.core.wording import counted

_SAMPLE_SIZE = 50


def take_subheaders(sheet: Sheet) -> int:
    """How many rows below the names hold wording, units or Qualtrics' import ids."""
    columns = sheet.columns
    if sheet.rows < 3 or not any(cells.words for cells in columns):
        return 0
    marked = [all('"ImportId"' in cells.text_in(row) for cells in columns[:3]) for row in (0, 1)]
    count = 1 if marked[0] else 2 if marked[1] else int(_has_items(sheet) or _is_subheader(columns))
    if count and not marked[0]:
        _name_by_subheader(sheet)
    if count:
        sheet.notes.add(
            f"Skipped {counted(count, 'further header row')} below the names "
            f"({option('header', 'ROW')} reads every row below ROW as data)."
        )
    return count


def _has_items(sheet: Sheet) -> bool:
    columns = sheet.columns[:_SAMPLE_SIZE]
    row, *below = ([c.text_in(at) for c in columns] for at in range(min(sheet.rows, _SAMPLE_SIZE)))
    return is_second_header(_headings(columns), row, below)


def _headings(columns: Sequence[Cells]) -> list[str]:
    return ["" if c.name == f"column {at}" else c.name for at, c in enumerate(columns, 1)]


def _name_by_subheader(sheet: Sheet) -> None:
    """Label the columns from the first row, or name them from it under a spanning heading."""
    headings, heading = _headings(sheet.columns), ""
    texts = [tidy(cells.text_in(0)) for cells in sheet.columns]
    spanned = [bool(text and not own) for own, text in zip(headings, texts, strict=True)]
    for at, (cells, below) in enumerate(zip(sheet.columns, texts, strict=True)):
        heading = headings[at] or heading
        if below and any(spanned[at : at + 2]):
            cells.name, cells.label = below, heading
        elif below != "Response":
            cells.label = below
    name_columns(sheet)


def _is_subheader(columns: Sequence[Cells]) -> bool:
    """Whether the first row's words never come again, above numbers or recurring answers."""
    described = above_numbers = 0
    for cells in columns:
        text = cells.text_in(0)
        if not text:
            continue
        at = cells.codes[0] if cells.codes is not None else None
        if at is None or not np.isnan(cells.numbers[at]) or is_number(text) or cells.counts[at] > 1:
            return False
        below = [
            word for word in cells.words[:_SAMPLE_SIZE] if word != text and not is_marker(word)
        ]
        regular = all(not word or is_number(word) for word in below)
        if not is_marker(text) and cells.distinct > 1:
            above_numbers += regular
            described += regular or 10 * cells.distinct < cells.rows
    rest = [cells for cells in columns[1:] if cells.distinct]
    return (above_numbers > 0 or described > 2) and 2 * described >= len(rest) > 0
