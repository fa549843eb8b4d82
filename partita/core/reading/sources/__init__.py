"""Load each kind of input as a Sheet. A format's library is imported when it is needed."""

import os
import sys
from pathlib import Path
from typing import Any

from partita.core.data.confinement import check_readable
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.options.reading import ReadOptions
from partita.core.reading import limits
from partita.core.reading.layout import name_columns
from partita.core.reading.raw_columns import Sheet
from partita.core.reading.sources.delimited import read_delimited
from partita.core.reading.sources.frames import read_memory
from partita.core.reading.sources.packages import PACKAGES, read_package, read_parquet
from partita.core.reading.sources.workbooks import WORKBOOKS, read_workbook

STANDARD_INPUT = "-"


def load(data: Any, options: ReadOptions) -> Sheet:
    if isinstance(data, str) and data == STANDARD_INPUT:
        sheet = read_delimited(sys.stdin.buffer.read(limits.MOST_FILE_BYTES + 1), options)
    elif isinstance(data, str | os.PathLike):
        sheet = _read_file(Path(data).expanduser(), options)
    else:
        sheet = read_memory(data, options)
    name_columns(sheet)
    return sheet


def _read_file(path: Path, options: ReadOptions) -> Sheet:
    check_readable(path)
    try:
        limits.check_file_size(path.stat().st_size)
        sheet = _read_by_suffix(path, options)
    except FileNotFoundError:
        raise InputError(f"There is no file {str(path)!r}.{_nearest(path)}") from None
    except OSError as error:
        raise InputError(
            f"Cannot read {str(path)!r}: {error.strerror or error}. Name a data file that you "
            "can open."
        ) from error
    sheet.origin = str(path.resolve()) if path.is_file() else ""
    return sheet


def _read_by_suffix(path: Path, options: ReadOptions) -> Sheet:
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        return read_workbook(path, options)
    if options.sheet is not None:
        raise InputError(
            f"{path.name!r} is not a workbook, so it has no sheets. Drop {option('sheet')}."
        )
    if suffix in PACKAGES:
        return read_package(path, options)
    if suffix in (".parquet", ".pq"):
        return read_parquet(path)
    return read_delimited(path.read_bytes(), options, suffix)


def _nearest(path: Path) -> str:
    from difflib import get_close_matches

    for name in get_close_matches(path.name, [each.name for each in path.parent.glob("*")], n=1):
        return f" Did you mean {str(path.with_name(name))!r}?"
    return f" Check its name, and that it is in {str(path.parent.resolve())!r}."
