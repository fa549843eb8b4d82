"""A filter of rows, evaluated on the columns in three-valued logic."""

import math
import operator
from collections.abc import Callable
from functools import reduce

import numpy as np

from partita.core.data.filters import (
    Among,
    And,
    Comparer,
    Comparison,
    Contains,
    Filter,
    IsNull,
    Not,
    Or,
    parse_filter,
)
from partita.core.errors import InputError, unknown_name
from partita.core.messages import option
from partita.core.numerics.arrays import Bools, Floats
from partita.core.reading.free_text import masked
from partita.core.reading.numerals import number_in
from partita.core.reading.raw_columns import Cells, folded

_EXAMPLE = "age >= 18 and country in ('PT', 'DE')"
_FALSE, _UNKNOWN, _TRUE = 0.0, 0.5, 1.0


def rows_where(condition: str, column: Callable[[str], Cells]) -> Bools:
    """The rows where the condition is known to hold. Comparing a missing answer is not known."""
    return np.asarray(_truth(parse_filter(condition, _EXAMPLE), column) == _TRUE)


def _truth(tree: Filter, column: Callable[[str], Cells]) -> Floats:
    match tree:
        case Or(parts):
            return reduce(np.maximum, (_truth(part, column) for part in parts))
        case And(parts):
            return reduce(np.minimum, (_truth(part, column) for part in parts))
        case Not(part):
            return _TRUE - _truth(part, column)
        case IsNull(name):
            return np.where(column(name.text).answered(), _FALSE, _TRUE)
        case Among(name, values):
            cells = column(name.text).coded()
            return reduce(np.maximum, (_compared(cells, operator.eq, v.text) for v in values))
        case Contains(name, text):
            return _containing(column(name.text).coded(), text)
        case Comparison(name, comparer, other):
            return _compared(column(name.text).coded(), comparer, other.text)


def _compared(cells: Cells, comparer: Comparer, value: str) -> Floats:
    by_order = comparer not in (operator.eq, operator.ne)
    holds = comparer(*_on_one_scale(cells, value, by_order))
    return np.where(cells.answered(), np.where(holds, _TRUE, _FALSE), _UNKNOWN)


def _containing(cells: Cells, text: str) -> Floats:
    if not any(cells.words):
        raise InputError(
            f"The column {cells.name!r} holds numbers, and 'contains' is for words. In "
            f"{option('where')}, compare it with ==, <, > or in."
        )
    wanted = [at for at, word in enumerate(cells.words) if folded(text) in folded(word)]
    holds = np.isin(cells.positions, wanted)
    return np.where(cells.answered(), np.where(holds, _TRUE, _FALSE), _UNKNOWN)


def _on_one_scale(cells: Cells, value: str, by_order: bool) -> tuple[Floats, float]:
    """Each row's answer and the value to compare it with, as numbers or as ranks."""
    words = [folded(word) for word in cells.words]
    if folded(value) in words:
        if by_order and not cells.is_numeric and cells.declared != "ordinal":
            raise InputError(
                f"The answers in {cells.name!r} have no order. In {option('where')}, compare them "
                "with ==, != or in."
            )
        return cells.positions.astype(np.float64), words.index(folded(value))
    if math.isnan(number_in(value)) or np.isnan(cells.numbers).all():
        raise unknown_name(f"answer in {cells.name!r} called", value, masked(cells).texts())
    return cells.values(), number_in(value)
