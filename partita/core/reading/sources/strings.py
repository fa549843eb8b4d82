"""From a column of text to its distinct cells, without a Python object for each row."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from partita.core.reading.cells import Cells, compact
from partita.core.reading.numerals import marks_shown
from partita.core.reading.sources.frames import from_numbers, without_blanks

_GLANCE = 32
_NO_VALUE = pa.array(["", "NA"])


def from_strings(name: str, column: Any) -> Cells:
    strings = column.combine_chunks()
    return _characters(name, strings) or _plain_numbers(name, strings) or _distinct(name, strings)


def _characters(name: str, strings: Any) -> Cells | None:
    """Most survey columns have at most one character in a cell, which is then its own key."""
    _, ends, content = strings.buffers()
    if content is None or not 0 < content.size <= len(strings):
        return None
    offsets = np.frombuffer(ends, np.int32, len(strings) + 1)
    lengths = offsets[1:] - offsets[:-1]
    if lengths.max() > 1:
        return None
    present = np.frombuffer(content, np.uint8, offsets[-1])
    counts = np.bincount(present, minlength=256)
    found = np.flatnonzero(counts)
    positions = np.cumsum(counts > 0, dtype=np.int8) - np.int8(1)
    codes = np.full(len(strings), -1, np.int8)
    codes[lengths == 1] = positions.take(present)
    words = [chr(byte) for byte in found]
    cells = Cells(name=name, codes=codes, numbers=np.full(len(found), np.nan), words=words)
    cells.counts = counts[found]
    return without_blanks(cells)


def _plain_numbers(name: str, strings: Any) -> Cells | None:
    """Measurements and serial numbers, where the text says no more than the number does."""
    glance = set(strings[:_GLANCE].to_pylist())
    if 2 * len(glance) <= _GLANCE:
        return None
    blank = pc.is_in(strings, _NO_VALUE)
    filled = pc.if_else(blank, None, strings) if blank.true_count else strings
    try:
        if any("." in text and marks_shown([text]) == {"."} for text in glance):
            numbers = filled.cast(pa.float64())
        elif not (numbers := strings.cast(pa.int64())).cast(pa.string()).equals(strings):
            return None
    except pa.ArrowInvalid:
        return None
    cells = from_numbers([name], numbers.to_numpy(zero_copy_only=False)[:, None])[0]
    return replace(cells, had_na=bool(blank.true_count and pc.equal(strings, "NA").true_count))


def _distinct(name: str, strings: Any) -> Cells:
    encoded = strings.dictionary_encode()
    words = encoded.dictionary.to_pylist()
    codes = compact(encoded.indices.to_numpy(), len(words))
    return without_blanks(
        Cells(name=name, codes=codes, numbers=np.full(len(words), np.nan), words=words)
    )
