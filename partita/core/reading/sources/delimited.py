"""Delimited text. Every cell is read as text; what it means is decided later, in one place."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.options.reading import ReadOptions
from partita.core.reading import limits
from partita.core.reading.layout import EMPTY, HEAD_ROWS, find_layout
from partita.core.reading.notes import Notes
from partita.core.reading.raw_columns import Sheet, tidy
from partita.core.reading.sources.fixed_width import (
    HOW_TO_STATE,
    refuse_packed_digits,
    refuse_wrapped_lines,
    split_by_widths,
)
from partita.core.reading.sources.strings import column_types, from_strings
from partita.core.wording import counted

# What spreadsheets and statistical packages write. Rarer encodings only win by mistake.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1258))),
    *("gb18030", "big5hkscs"),
]
_SEPARATORS = [",", ";", "\t", "|"]
# Answers are full of spaces, so only files of these kinds may be separated by them.
_SPACED_SUFFIXES = (".txt", ".dat", ".prn", ".raw")
# Below the first line: numbers only, with a space between two of them, even if tabs part others.
_NUMBERS_AND_SPACES = re.compile(r"[^,;|\n]*\n(?=[\s\S]*\d +(?!\d{3}\b)[-\d])[-+\d.*NA\s]*")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_BYTES = 200_000
_SAMPLE_CHARACTERS = 3_000
_HEAD_CELLS = 10_000
_SAMPLE_LINES = 12
_END = "\x03"
_CTRL_Z = b"\x1a"


@dataclass(frozen=True)
class _Text:
    content: bytes
    encoding: str

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.content), self.encoding, newline="")

    def quotes_below(self, lines: int, quote: str) -> int:
        """How many quotation marks there are, or 0 if all are within the first lines."""
        last = self.content.rfind(quote.encode())
        above = last < _SAMPLE_BYTES and len(self.content[: last + 1].splitlines()) <= lines
        return 0 if above else self.content.count(quote.encode())


def read_delimited(content: bytes, options: ReadOptions, suffix: str = "") -> Sheet:
    limits.check_file_size(len(content))
    if content[-8:].rstrip(b"\r\n").endswith(_CTRL_Z):
        content = content.rstrip(b"\r\n" + _CTRL_Z)
    encoding = options.encoding or _encoding(content)
    try:
        byte_order_mark = "\ufeff".encode(encoding, "ignore")
        return _read(_Text(content.removeprefix(byte_order_mark), encoding), options, suffix)
    except (UnicodeError, LookupError, pa.ArrowException) as error:
        raise InputError(
            f"The file cannot be read as {encoding} text. Name its encoding with "
            f"{option('encoding')}, such as utf-8 or cp1252."
        ) from error
    except csv.Error as error:
        raise InputError(
            f"The file is not a table: {error}. Look for a quotation mark that is never closed."
        ) from error


def _encoding(content: bytes) -> str:
    import chardet

    # The first accent may stand in the last row.
    judged = _SAMPLE_BYTES if content.isascii() else len(content)
    found = chardet.detect(content, max_bytes=judged, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(
            "The file is not text. Give it the ending of its format (.xlsx, .xls, .ods, .sav, "
            f".dta, .sas7bdat, .xpt, .parquet), unpack it, or name its {option('encoding')}."
        )
    return found["encoding"].replace("ascii", "utf-8")  # The same text, which Arrow reads faster.


def _read(text: _Text, options: ReadOptions, suffix: str) -> Sheet:
    sample, notes = _sample(text), Notes()
    if not sample.strip():
        raise InputError(EMPTY)
    if not (options.encoding or text.encoding.lower().startswith("utf")):
        notes.add(f"The text is in {text.encoding} ({option('encoding')} names another).")
    if options.widths is None:
        separator, quote = _dialect(sample, options.separator, suffix)
    else:
        text, separator, quote = _as_text(split_by_widths(text.lines(), options.widths)), ",", '"'
    if separator == " " and options.separator is None:
        notes.add(f"Spaces separate the columns ({option('separator')} names another).")
    head, ends = _head(_reader(text.lines(), separator, quote))
    layout = find_layout(head, options.header, notes)
    width, skip = len(layout.names), ends[layout.first_data_row]
    first_rows = head[layout.first_data_row :]
    if layout.has_names:
        refuse_wrapped_lines(first_rows, width)
    is_delimited = layout.has_names and separator != " " and width > 2
    if not (is_delimited or options.separator or options.widths):
        refuse_packed_digits(first_rows, named=layout.has_names)
    if len(text.content) > min(limits.MOST_ROWS * width, limits.MOST_CELLS):
        limits.check_shape(text.content.count(b"\n") - skip, width)

    padded = separator == " " or f"{separator} {quote}" in sample
    quotes = text.quotes_below(skip, quote)
    types = column_types(first_rows, width)
    body = (
        None
        if padded or quotes % 2
        else _columns(text, separator, quote if quotes else "", skip, types)
    )
    if body is None:
        lines = chain(islice(text.lines(), skip, None), ["\n", _END])
        # Without names, or with spaces, nothing shows which cells a short line lacks.
        fills = layout.has_names and separator != " "
        even = _padded_rows(_reader(lines, separator, quote), skip, width, notes, fills=fills)
        body = _columns(_as_text(even), ",", '"', 0, types) or []
    rows = len(body[0]) if body else 0
    columns = from_strings(layout.names, body) if rows else []
    for cells, label in zip(columns, layout.labels, strict=False):
        cells.label = tidy(label)
    separator = separator if options.widths is None else " "
    return Sheet(columns=columns, rows=rows, separator=separator, notes=notes)


def _head(reader: Any) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the number of lines above each. A quoted cell may span lines."""
    head: list[list[str]] = []
    ends = [0]
    for row in islice(reader, HEAD_ROWS):
        limits.check_shape(0, len(row))
        head.append(row)
        ends.append(reader.line_num)
        if len(head) >= _SAMPLE_LINES and len(head) * len(row) > _HEAD_CELLS:
            break
    return head, ends


def _sample(text: _Text) -> str:
    lines: list[str] = []
    size = 0
    for line in islice(text.lines(), HEAD_ROWS):
        if size > _SAMPLE_CHARACTERS and len(lines) >= _SAMPLE_LINES:
            break
        lines.append(line[: _SAMPLE_CHARACTERS // 3].rstrip("\r\n"))
        size += len(line)
    return "\n".join(lines).replace("\0", "")


def _dialect(sample: str, told: str | None, suffix: str) -> tuple[str, str]:
    if told is not None:
        separator = _SEPARATOR_NAMES.get(told, told)
        if len(str(separator).encode()) != 1 or separator in '"\r\n':
            raise InputError(
                f"{option('separator')} is one character, or 'tab' or 'space', not {told!r}."
            )
        return separator, '"'
    if suffix in _SPACED_SUFFIXES and _NUMBERS_AND_SPACES.fullmatch(sample):
        return " ", '"'
    import clevercsv

    separators = [*_SEPARATORS, " "] if suffix in _SPACED_SUFFIXES else _SEPARATORS
    dialect = clevercsv.Detector().detect(sample, delimiters=separators)
    if dialect is None or (not dialect.delimiter and " " in sample):
        raise InputError(
            "It is not clear what separates the columns. Name it, as in "
            f"{option('separator', 'space')} or {option('separator', ';')}, or give their "
            f"{option('widths')}."
        )
    # Either is blank where the sample has none: one column, or no quoted cell so far.
    return dialect.delimiter or ",", dialect.quotechar or '"'


def _reader(lines: Iterable[str], separator: str, quote: str) -> Any:
    if separator == " ":
        lines = (line.rstrip().replace("\t", " ") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)


def _columns(
    text: _Text, separator: str, quote: str, skip: int, types: list[Any]
) -> list[Any] | None:
    """Arrow's columns of strings, or None if some row has another number of cells."""
    from pyarrow import csv as arrow_csv

    names = [str(position) for position in range(len(types))]
    block = max(2**20, 2**12 * len(types))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(text.content),
            arrow_csv.ReadOptions(
                column_names=names, skip_rows=skip, encoding=text.encoding, block_size=block
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                quote_char=quote or False,
                newlines_in_values=bool(quote),
            ),
            arrow_csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)


def _padded_rows(
    reader: Any, skipped: int, width: int, notes: Notes, *, fills: bool
) -> Iterator[list[str]]:
    """The rows, each with as many cells as the header."""
    began, short = skipped + 1, []
    for row in reader:
        last = row[-1].rstrip() if row else ""
        if last == _END:
            break
        if last.endswith(_END):
            raise InputError(
                f"A quotation mark on line {began:,} is never closed. Close it or remove it."
            )
        is_blank, is_long = not any(map(str.strip, row)), any(map(str.strip, row[width:]))
        if not (fills or is_blank) and (is_long or len(row) < width):
            raise InputError(
                f"Line {began:,} has {counted(len(row), 'cell')} where others have {width:,}, so "
                f"its answers cannot be placed. If the columns have fixed widths, {HOW_TO_STATE} "
                "Otherwise give each respondent one line, with a mark such as . in each blank cell."
            )
        if is_long:
            raise InputError(
                f"Line {began:,} has {len(row):,} cells, but the header has {width:,}. Put quotes "
                f"around a cell that holds the separator, or set {option('header')} or "
                f"{option('separator')}."
            )
        if len(row) > 1 or last:
            if 1 < len(row) < width:
                short.append(began)
            yield row[:width] + [""] * (width - len(row))
        began = skipped + reader.line_num + 1
    for line in short:
        notes.about(f"{line}", "Lines that end early were filled up with missing answers: {}.")


def _as_text(rows: Iterable[list[str]]) -> _Text:
    target = io.StringIO()
    csv.writer(target).writerows(rows)
    return _Text(target.getvalue().encode(), "utf8")
