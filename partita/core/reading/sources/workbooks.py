"""Excel and OpenDocument workbooks."""

import re
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

from partita.core.errors import InputError, unknown_name
from partita.core.messages import option
from partita.core.options.reading import ReadOptions
from partita.core.reading import limits
from partita.core.reading.raw_columns import Sheet, folded
from partita.core.reading.sources.frames import from_grid

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_AS_CSV = "Save the sheet that you need as CSV."


def read_workbook(path: Path, options: ReadOptions) -> Sheet:
    import python_calamine as calamine

    try:
        _check_size(path)
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            chosen = _choose(book, options.sheet)
            _check_area(chosen.total_height + 1, chosen.total_width + 1)
            sheet = from_grid(chosen.to_python(skip_empty_area=False), options)
            if len(book.sheet_names) > 1:
                sheet.notes.add(
                    f"Read the sheet {chosen.name!r}, one of {len(book.sheet_names)} "
                    f"({option('sheet')} chooses another)."
                )
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name!r} cannot be read as a workbook: {error}. Open it and save it again, "
            "without a password. If it is really text, end its name with .csv."
        ) from error
    start = chosen.start[1] if chosen.start else 0
    del sheet.columns[:start]
    return sheet


def _choose(book: Any, wanted: str | int | None) -> Any:
    names: list[str] = book.sheet_names
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    if wanted is None:
        import python_calamine as calamine

        visible = calamine.SheetVisibleEnum.Visible
        shown = [each.name for each in book.sheets_metadata if each.visible == visible]
        small = []
        for sheet in map(load, shown):
            if sheet.height > 2 and sheet.width > 1:
                return sheet
            small += [sheet] if sheet.height else []
        if small:
            return max(small, key=lambda sheet: sheet.height)
        raise InputError(
            f"The workbook has no visible sheet with data. Name one with {option('sheet')}."
        )
    by_name = {str(at + 1): name for at, name in enumerate(names)}
    by_name |= {folded(name): name for name in names}
    if folded(str(wanted)) not in by_name:
        raise unknown_name("sheet", str(wanted), names)
    return load(by_name[folded(str(wanted))])


def _check_size(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
        limits.refuse_beyond(
            size, limits.MOST_WORKBOOK_BYTES, "bytes in the unpacked workbook", _AS_CSV
        )
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                _check_area(*_extent(archive.read(name)))


def _extent(sheet: bytes) -> tuple[int, int]:
    """Rows and columns up to the farthest filled cell. The parser makes room for all of them."""
    filled = rb'c r="%b"[^>/]*>'
    last = re.findall(filled % rb"[A-Z]+(\d+)", sheet[max(sheet.rfind(b"</c>") - 2**16, 0) :])
    far = set(re.findall(filled % rb"([A-Z]{2,3})\d+", sheet))
    widths = [sum((code - 64) * 26**at for at, code in enumerate(name[::-1])) for name in far]
    return int(last[-1]) if last else 0, max(widths, default=26)


def _check_area(rows: int, columns: int) -> None:
    fix = f"Delete any stray cell far from the table. If there is none: {_AS_CSV.lower()}"
    limits.refuse_beyond(rows * columns, limits.MOST_WORKBOOK_CELLS, "cells in a sheet", fix)
