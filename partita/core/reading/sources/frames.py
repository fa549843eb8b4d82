"""DataFrames and arrays."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from partita.core.errors import InputError
from partita.core.numerics.arrays import Bools, Floats
from partita.core.options.reading import ReadOptions
from partita.core.reading import limits
from partita.core.reading.layout import HEAD_ROWS, NAMELESS, find_layout
from partita.core.reading.missing import FAR_CODES
from partita.core.reading.notes import Notes
from partita.core.reading.raw_columns import Cells, Sheet, compact, numeral, tidy

_EXACT = 2**53
_SAMPLE_SIZE = 16
_TILE = 128


def read_memory(data: Any, options: ReadOptions) -> Sheet:
    frame = _as_frame(data)
    names = [_name(name) for name in frame.columns]
    untitled = sum(name.startswith("Unnamed: ") for name in names)
    if 2 * untitled > len(names) > 2 or options.header is not None:
        # pandas took a title for the header.
        top = ["" if NAMELESS.fullmatch(name) else name for name in names]
        sheet = from_grid([top, *frame.to_numpy(object).tolist()], options)
    else:
        sheet = from_frame(frame)
    sheet.in_memory = True
    sheet.has_names = not isinstance(frame.columns, pd.RangeIndex)
    return sheet


def from_frame(frame: pd.DataFrame) -> Sheet:
    limits.check_shape(*frame.shape)
    names = [_name(name) for name in frame.columns]
    dtypes = frame.dtypes.tolist()
    found: dict[int, Cells] = {}
    for dtype in set(dtypes):
        group = [at for at, each in enumerate(dtypes) if each is dtype or each == dtype]
        if isinstance(dtype, np.dtype) and dtype.kind in "fiu":
            block = (frame if len(group) == len(names) else frame.iloc[:, group]).to_numpy()
            found.update(zip(group, from_numbers([names[at] for at in group], block), strict=True))
        else:
            found.update((at, from_series(names[at], frame.iloc[:, at])) for at in group)
    columns = [found[at] for at in range(len(names))]
    return Sheet(columns=columns, rows=len(frame), index=_index(frame.index))


def from_grid(grid: Sequence[Sequence[Any]], options: ReadOptions) -> Sheet:
    """The sheet in rows of equal length, with the header somewhere among the first."""
    limits.check_shape(len(grid), len(grid[0]) if grid else 0)
    notes = Notes()
    head = [[_text(cell) for cell in row] for row in grid[:HEAD_ROWS]]
    layout = find_layout(head, options.header, notes)
    body = np.array(grid[layout.first_data_row :], object).reshape(-1, len(layout.names))
    columns = [from_series(name, pd.Series(body[:, at])) for at, name in enumerate(layout.names)]
    for cells, label in zip(columns, layout.labels, strict=False):
        cells.label = tidy(label)
    return Sheet(columns=columns, rows=len(body), notes=notes)


def from_numbers(names: Sequence[str], block: NDArray[Any]) -> list[Cells]:
    """The columns of a numeric (rows, columns) array. Measurements are views of one copy."""
    measured = np.zeros(len(names), bool)
    if block.dtype.kind == "f" and len(block):
        sample = block[:: max(len(block) // _SAMPLE_SIZE, 1)]
        if (fractional := (sample > np.floor(sample)).any(axis=0)).any():
            block = _column_major(block)
            measured = fractional & _plain_measurements(block)
    return [
        Cells(name=name, numbers=values) if plain else _from_distinct(name, values)
        for name, values, plain in zip(names, block.T, measured.tolist(), strict=True)
    ]


def from_series(name: str, series: "pd.Series[Any]") -> Cells:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        cells = _from_objects(name, series.cat.codes.to_numpy(copy=True), list(dtype.categories))
        cells.declared = cells.declared or ("ordinal" if dtype.ordered else "nominal")
        return cells.without(cells.counts == 0)
    if dtype.kind in "mM":
        codes, found = pd.factorize(series)
        return replace(_from_objects(name, codes, found.astype(str).tolist()), declared="date")
    try:
        codes, found = pd.factorize(series)
    except (TypeError, NotImplementedError):  # cells that are lists or mappings
        codes, found = pd.factorize(series.map(str, na_action="ignore"))
    return _from_objects(name, codes, found.tolist())


def _as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    try:
        if data is None or hasattr(data, "toarray"):
            raise TypeError("it is not a dense table")
        return pd.DataFrame(data, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Cannot read this {type(data).__name__}: {error}. Give a file name, a DataFrame or a "
            "two-dimensional array."
        ) from error


def _name(name: Any) -> str:
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else numeral(cell)
    return "" if cell is None else str(cell)


def _index(index: "pd.Index[Any]") -> Cells | None:
    if index.name is None and index.equals(pd.RangeIndex(len(index))):
        return None
    name = " ".join(str(name) for name in index.names if name is not None) or "row"
    if isinstance(index.dtype, np.dtype) and index.dtype.kind in "fiu":
        return _from_distinct(name, index.to_numpy())
    return from_series(name, pd.Series(["" if label != label else _name(label) for label in index]))


def _column_major(block: NDArray[Any]) -> Floats:
    """A copy, made in strips that fit the processor's cache."""
    if block.flags.f_contiguous:
        return np.array(block, np.float64, order="F")
    copy = np.empty(block.shape, order="F")
    for start in range(0, len(block), _TILE):
        copy[start : start + _TILE] = block[start : start + _TILE]
    return copy


def _plain_measurements(block: Floats) -> Bools:
    """The columns that vary, are of a usable size and end in nothing like a code for no answer."""
    ends = np.array([np.fmin.reduce(block), np.fmax.reduce(block)])
    odd = (np.abs(ends) >= 7) & (ends == np.floor(ends))
    if odd.any():
        odd[odd] = np.isin(ends[odd], FAR_CODES)
    size = np.abs(ends).max(axis=0)
    is_usable = (size >= limits.LEAST_SIZE) & (size <= limits.GREATEST_SIZE)
    return np.asarray((ends[0] < ends[1]) & is_usable & ~odd.any(axis=0))


def _from_distinct(name: str, values: NDArray[Any]) -> Cells:
    codes, found = pd.factorize(values.astype(np.float64) if values.dtype.kind == "f" else values)
    if found.dtype.kind != "f" and found.max(initial=0) > _EXACT:
        return _from_objects(name, codes, found.tolist())
    return Cells(name=name, codes=compact(codes, len(found)), numbers=found.astype(np.float64))


def _from_objects(name: str, codes: NDArray[Any], found: list[Any]) -> Cells:
    numbers, words, dates = np.full(len(found), np.nan), [""] * len(found), 0
    for at, cell in enumerate(found):
        if isinstance(cell, str):
            words[at] = cell
        elif isinstance(cell, bool | np.bool_):
            numbers[at], words[at] = cell, str(cell)
        elif isinstance(cell, Number) and not isinstance(cell, complex) and not _too_long(cell):
            numbers[at] = cell
        else:
            words[at] = str(cell)
            dates += isinstance(cell, datetime.date | datetime.time | datetime.timedelta)
    cells = Cells(name=name, codes=compact(codes, len(found)), numbers=numbers, words=words)
    cells.declared = "date" if 2 * dates > len(found) else ""
    return without_blanks(cells)


def _too_long(number: Any) -> bool:
    """Whether a float would lose digits of it, as of a long identifier."""
    return isinstance(number, int) and abs(number) > _EXACT


def without_blanks(cells: Cells) -> Cells:
    if all(map(str.strip, cells.words)):
        return cells
    blank = np.array([not word.strip() for word in cells.words], bool)
    if blank.all():
        cells.words = ()
    return cells.without(blank & np.isnan(cells.numbers))
