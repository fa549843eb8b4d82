"""Where the header is, and what the columns are called."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from partita.core.errors import InputError
from partita.core.grid import whole_numbers
from partita.core.reading.cells import Sheet, tidy
from partita.core.reading.notes import Notes
from partita.core.reading.numerals import is_number, number_in
from partita.core.wording import counted

HEAD_ROWS = 100
"""How many rows are looked at to find the header."""

NAMELESS = re.compile(r"(Unnamed: \d+)?")
_Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    names: list[str]
    labels: list[str]
    first_data_row: int


def find_layout(head: _Rows, header: str | int | None, notes: Notes) -> Layout:
    """The header among the first rows of a file; or the rows that the user says it is on."""
    head = [[cell.strip() for cell in row] for row in head]
    if not any(map(any, head)):
        raise InputError("The file is empty. It needs a row of column names, then the answers.")
    if header is not None:
        return _as_told(head, whole_numbers(header, "--header", 0, len(head)))
    at = _first_full_row(head)
    if any(map(any, head[:at])):
        notes.add(
            f"The table starts on row {at + 1}; skipped {counted(at, 'row')} above it "
            "(--header ROW names another)."
        )
    if _is_data(head[at], head[at + 1 :]):
        notes.add(
            f"Row {at + 1} holds answers, not names, so the columns are called V1, V2… "
            f"(--header {at + 1} takes it for the names)."
        )
        return Layout(_numbered(head[at:]), [], at)
    return Layout(_with_corner(head[at], head[at + 1 :]), [], at + 1)


def name_columns(sheet: Sheet) -> None:
    """Make every name tidy and different from the others."""
    names = [tidy(cells.name) for cells in sheet.columns]
    taken, seen = set(names), dict[str, int]()
    for position, (cells, name) in enumerate(zip(sheet.columns, names, strict=True)):
        cells.name = f"column {position + 1}" if NAMELESS.fullmatch(name) else name
        if cells.name in seen:
            stem = cells.name
            while cells.name in taken or cells.name in seen:
                seen[stem] += 1
                cells.name = f"{stem}_{seen[stem]}"
            sheet.notes.about(cells.name, "Columns with a repeated name were renamed: {}.")
        seen[cells.name] = 1


def _as_told(head: _Rows, rows: list[int]) -> Layout:
    if rows == [0]:
        return Layout(_numbered(head), [], 0)
    first, last = max(min(rows), 1), max(rows)
    labels = list(head[first]) if last > first else []
    return Layout(_with_corner(head[first - 1], head[last:]), labels, last)


def _first_full_row(head: _Rows) -> int:
    """Titles fill one or two cells. The first column is not counted, as its name is often blank."""
    filled = [sum(map(bool, row[1:])) for row in head]
    most = max(filled)
    if most == 0:
        return next(at for at, row in enumerate(head) if any(row))
    full = [at for at, count in enumerate(filled) if 2 * count > most]
    for at, below in pairwise(full):
        # A heading over groups of columns, or a key and its value, tops a fuller row of names.
        if filled[at] >= filled[below] or not _is_names(head[below], head[below + 1 :]):
            return at
    return full[-1]


def _is_names(row: Sequence[str], below: _Rows) -> bool:
    return not any(map(is_number, row)) and len(below) > 1 and _recurring(row, below) == 0


def _is_data(row: Sequence[str], below: _Rows) -> bool:
    rest = [cell for cell in row[1:] or row if cell]
    if rest and all(map(is_number, rest)):
        # Years, waves and positions make good names; they rise or fall steadily.
        steps = {a < b for a, b in pairwise(map(number_in, rest))}
        steady = len(set(rest)) == len(rest) and len(steps) < 2
        if len(row) > 1 and not is_number(row[0]):
            whole = all(cell.isdigit() for cell in rest) and len(set(rest)) == len(rest)
            return bool(row[0]) and not (steady or whole)
        return not (steady and row[0] in ("0", "1") and rest[-1] == _last_position(row)) and not (
            steady and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in row)
        )
    return 4 * _recurring(row, below) >= 3 * len(rest) > 3


def _last_position(row: Sequence[str]) -> str:
    return str(int(row[0]) + len(row) - 1)


def _recurring(row: Sequence[str], below: _Rows) -> int:
    """How many of the row's cells come again in their own column."""
    others = [other for other in below if other != row]
    return sum(
        any(other[at] == cell for other in others if at < len(other))
        for at, cell in enumerate(row)
        if cell
    )


def _numbered(rows: _Rows) -> list[str]:
    return [f"V{position + 1}" for position in range(max(map(len, rows)))]


def _with_corner(names: Sequence[str], below: _Rows) -> list[str]:
    """R's write.table gives the column of row names no cell in the header."""
    rows = [row for row in below if any(row)]
    shifted = all(len(row) == len(names) + 1 for row in rows) and any(row[-1] for row in rows)
    return ["", *names] if shifted and len({row[0] for row in rows}) == len(rows) else list(names)
