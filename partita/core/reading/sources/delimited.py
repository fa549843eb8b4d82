"""Delimited text. Every cell is read as text; what it means is decided later, in one place."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from partita.core.errors import InputError
from partita.core.reading import limits
from partita.core.reading.cells import Sheet
from partita.core.reading.layout import HEAD_ROWS, find_layout
from partita.core.reading.notes import Notes
from partita.core.reading.options import ReadOptions
from partita.core.reading.sources.strings import from_strings

_SEPARATORS = [",", ";", "\t", "|", " "]
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_CHARACTERS = 8_000
_SAMPLE_LINES = 12
_END = "\x03"


@dataclass(frozen=True)
class _Text:
    content: bytes
    encoding: str

    def lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.content), self.encoding, newline="")


def read_delimited(content: bytes, options: ReadOptions) -> Sheet:
    limits.check_file_size(len(content))
    text = _Text(content, options.encoding or _encoding(content))
    try:
        return _read(text, options)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"The file cannot be read as {text.encoding} text. Name its encoding with --encoding, "
            "such as utf-8 or cp1252."
        ) from error
    except csv.Error as error:
        raise InputError(
            f"The file is not a table: {error}. Look for a quotation mark that is never closed."
        ) from error


def _encoding(content: bytes) -> str:
    import chardet

    found = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)["encoding"]
    if found is None:
        raise InputError(
            "The file is not text. Give it the ending of its format (.xlsx, .xls, .ods, .sav, "
            ".dta, .sas7bdat, .xpt, .parquet), unpack it, or name its --encoding."
        )
    return found


def _read(text: _Text, options: ReadOptions) -> Sheet:
    sample, notes = _sample(text), Notes()
    separator, quote = _dialect(sample, options.separator)
    reader = _reader(text.lines(), separator, quote)
    head, ends = [], [0]
    for row in islice(reader, HEAD_ROWS):
        limits.check_shape(0, len(row))
        head.append(row)
        ends.append(reader.line_num)
    layout = find_layout(head, options.header, notes)
    width, skip = len(layout.names), ends[layout.first_data_row]
    if len(text.content) > limits.MOST_ROWS:
        limits.check_shape(text.content.count(b"\n") - skip, width)

    padded = separator == " " or f"{separator} {quote}" in sample
    unpaired = quote.encode() in text.content and text.content.count(quote.encode()) % 2
    body = None if padded or unpaired else _columns(text, separator, quote, skip, width)
    if body is None:
        lines = chain(islice(text.lines(), skip, None), ["\n", _END])
        even = _evened(_reader(lines, separator, quote), skip, width, notes)
        body = _columns(_as_text(even), ",", '"', 0, width) or []
    rows = len(body[0]) if body else 0
    columns = [from_strings(name, body.pop(0)) for name in layout.names] if rows else []
    for cells, label in zip(columns, layout.labels, strict=False):
        cells.label = label
    return Sheet(columns=columns, rows=rows, separator=separator, notes=notes)


def _sample(text: _Text) -> str:
    lines: list[str] = []
    size = 0
    for line in islice(text.lines(), HEAD_ROWS):
        if size > _SAMPLE_CHARACTERS and len(lines) >= _SAMPLE_LINES:
            break
        lines.append(line[:_SAMPLE_CHARACTERS].rstrip("\r\n"))
        size += len(line)
    return "\n".join(lines).replace("\0", "")


def _dialect(sample: str, told: str | None) -> tuple[str, str]:
    if told is not None:
        separator = _SEPARATOR_NAMES.get(told, told)
        if len(str(separator).encode()) != 1 or separator in '"\r\n':
            raise InputError(f"--separator is one character, or 'tab' or 'space', not {told!r}.")
        return separator, '"'
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=_SEPARATORS)
    if dialect is None and sample.strip():
        raise InputError("It is not clear what separates the columns. Name it with --separator.")
    return (dialect and dialect.delimiter) or ",", (dialect and dialect.quotechar) or '"'


def _reader(lines: Iterable[str], separator: str, quote: str) -> Any:
    if separator == " ":
        lines = (line.rstrip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)


def _columns(text: _Text, separator: str, quote: str, skip: int, width: int) -> list[Any] | None:
    """Arrow's columns of strings, or None if some row has another number of cells."""
    from pyarrow import csv as arrow_csv

    names = [str(position) for position in range(width)]
    block = max(2**20, 2**12 * width)
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(text.content),
            arrow_csv.ReadOptions(
                column_names=names, skip_rows=skip, encoding=text.encoding, block_size=block
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                quote_char=quote,
                newlines_in_values=quote.encode() in text.content,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return list(table.columns)


def _evened(reader: Any, skipped: int, width: int, notes: Notes) -> Iterator[list[str]]:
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
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"Line {began:,} has {len(row):,} cells, but the header has {width:,}. Put quotes "
                "around a cell that holds the separator, or set --header or --separator."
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
