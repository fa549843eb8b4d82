"""Turn columns of text into their distinct cells, without a Python object for each row."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from partita.core.reading.numerals import marks_shown
from partita.core.reading.raw_columns import Cells, compact, mapped
from partita.core.reading.sources.frames import from_numbers, without_blanks

_SAMPLE_SIZE = 32
_LONG = 50_000
_MOST_CHARACTERS = 126
_NO_VALUE = pa.array(["", "NA"])


def column_types(head: Sequence[Sequence[str]], width: int) -> list[Any]:
    """Arrow's type for each column. Words that repeat are best coded while they are parsed."""
    rows = [row for row in head if len(row) == width]
    found = [set(cells) for cells in zip(*rows, strict=True)] or [{""}] * width
    repeat = (2 * len(cells) < len(rows) and not _are_characters(cells) for cells in found)
    return [pa.dictionary(pa.int32(), pa.string()) if flag else pa.string() for flag in repeat]


def from_strings(names: Sequence[str], columns: list[Any]) -> list[Cells]:
    """Convert the columns, emptying `columns` so that text and codes are never all held at once."""

    def convert(at: int) -> Cells:
        name, strings, columns[at] = names[at], columns[at], None
        if pa.types.is_dictionary(strings.type):
            return _distinct(name, strings)
        sample = set(strings[:_SAMPLE_SIZE].to_pylist())
        if _are_characters(sample):
            return _characters(name, strings) or _distinct(name, strings)
        return _plain_numbers(name, strings, sample) or _distinct(name, strings)

    if len(columns[0]) < _LONG:
        return list(map(convert, range(len(names))))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        converted = list(pool.map(convert, range(len(names))))
    pa.default_memory_pool().release_unused()
    return converted


def _are_characters(cells: set[str]) -> bool:
    return 2 * sum(len(cell) > 1 for cell in cells) < len(cells)


def _characters(name: str, column: Any) -> Cells | None:
    """Code a column quickly where most cells hold one character, which is then its own key."""
    strings = column.combine_chunks()
    _, ends, content = strings.buffers()
    offsets = np.frombuffer(ends, np.int32, len(strings) + 1, 4 * strings.offset)
    lengths = offsets[1:] - offsets[:-1]
    others = np.flatnonzero(lengths != 1)
    if len(others) == len(strings):
        return None
    rest = strings.take(others).dictionary_encode()
    rest.dictionary.validate(full=True)
    words = rest.dictionary.to_pylist()
    keys = np.frombuffer(content, np.int8).take(offsets[:-1], mode="clip")
    keys[others] = keys[np.argmax(lengths == 1)]
    low, high = int(keys.min()), int(keys.max())
    found = [key for key in range(low, high + 1) if (keys == key).any()]
    if low < 0 or len(found) + len(words) > _MOST_CHARACTERS:
        return None
    targets = np.zeros(high + 1, np.intp)
    targets[found] = range(len(found))
    codes = mapped(keys, targets, len(found))
    codes[others] = len(found) + rest.indices.to_numpy()
    words = [*map(chr, found), *words]
    return without_blanks(
        Cells(name=name, codes=codes, numbers=np.full(len(words), np.nan), words=words)
    )


def _plain_numbers(name: str, strings: Any, sample: set[str]) -> Cells | None:
    """Measurements and serial numbers, where the text says no more than the number does."""
    if 2 * len(sample) <= _SAMPLE_SIZE:
        return None
    try:
        if any("." in text and marks_shown([text]) == {"."} for text in sample):
            return _measurements(name, strings)
        if all(text.isdigit() for text in sample):
            numbers = strings.cast(pa.int64())
            if numbers.cast(pa.string()).equals(strings):
                return from_numbers([name], numbers.to_numpy()[:, None])[0]
    except pa.ArrowInvalid:
        pass  # Some cell is no plain number, so each distinct one is read on its own.
    return None


def _measurements(name: str, strings: Any) -> Cells:
    blank = pc.is_in(strings, _NO_VALUE)
    gaps = pc.any(blank).as_py()
    numbers = (pc.if_else(blank, None, strings) if gaps else strings).cast(pa.float64())
    cells = from_numbers([name], numbers.to_numpy()[:, None])[0]
    return replace(cells, had_na=True) if gaps and pc.index(strings, "NA").as_py() >= 0 else cells


def _distinct(name: str, strings: Any) -> Cells:
    coded = pa.types.is_dictionary(strings.type)
    chunks = (strings.unify_dictionaries() if coded else strings.dictionary_encode()).chunks
    found = chunks[-1].dictionary
    found.validate(full=True)
    words = found.to_numpy(zero_copy_only=False).tolist()
    codes = np.concatenate([compact(chunk.indices.to_numpy(), len(words)) for chunk in chunks])
    cells = Cells(name=name, codes=codes, numbers=np.full(len(words), np.nan), words=words)
    return without_blanks(cells)
