"""The row filter: comparisons joined by and, or and not. It is parsed, never executed."""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from partita.core.errors import InputError, unknown_name
from partita.core.numerics.arrays import Bools, Floats
from partita.core.reading.free_text import masked
from partita.core.reading.numerals import number_in
from partita.core.reading.raw_columns import Cells, folded

_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_TOKENS = re.compile(
    r"""("[^"]*"|'[^']*')|`([^`]*)`|(?<![<>!=])(=)(?!=)|(&+|\|+|\b(?:AND|OR|NOT|IN)\b)"""
)
_JOINS = {"&": "and", "|": "or"}
_FALSE, _UNKNOWN, _TRUE = 0.0, 0.5, 1.0
_LONGEST = 10_000


def rows_where(condition: str, column: Callable[[str], Cells]) -> Bools:
    """The rows where the condition is known to hold. Comparing a missing answer is not known."""
    return np.asarray(_Filter(str(condition), column).truth() == _TRUE)


class _Filter:
    def __init__(self, condition: str, column: Callable[[str], Cells]) -> None:
        self._condition, self._column = condition, column
        self._quoted: dict[str, str] = {}

    def truth(self) -> Floats:
        try:
            source = _TOKENS.sub(self._as_python, self._condition).strip()
            if len(source) > _LONGEST:
                raise self._unreadable()
            return self._truth(ast.parse(source, mode="eval").body)
        except (SyntaxError, RecursionError, MemoryError) as error:
            raise self._unreadable() from error

    def _as_python(self, token: re.Match[str]) -> str:
        if token[2] is not None:
            self._quoted[name := f"_quoted{len(self._quoted)}"] = token[2]
            return name
        if token[4]:
            return f" {_JOINS.get(token[4][0], token[4].lower())} "
        return "==" if token[3] else repr(token[1][1:-1])

    def _unreadable(self) -> InputError:
        return InputError(
            f"--where cannot read {self._condition[:200]!r}. Compare columns with values, as in "
            "\"age >= 18 and country in ('PT', 'DE')\". Put a name with spaces in `backticks`."
        )

    def _truth(self, node: ast.expr) -> Floats:
        match node:
            case ast.BoolOp(op=join, values=parts):
                combine = np.minimum if isinstance(join, ast.And) else np.maximum
                return np.asarray(combine.reduce([self._truth(part) for part in parts]))
            case ast.UnaryOp(op=ast.Not(), operand=part):
                return _TRUE - self._truth(part)
            case ast.Compare(left=first, ops=signs, comparators=rest):
                links = zip([first, *rest], signs, rest, strict=False)
                return np.asarray(np.minimum.reduce([self._compare(*link) for link in links]))
        raise self._unreadable()

    def _compare(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> Floats:
        if isinstance(sign, ast.In | ast.NotIn):
            choices = right.elts if isinstance(right, ast.Tuple | ast.List | ast.Set) else [right]
            if not choices:
                raise self._unreadable()
            among = np.maximum.reduce([self._compare(left, ast.Eq(), each) for each in choices])
            return np.asarray(among if isinstance(sign, ast.In) else _TRUE - among)
        if type(sign) not in _COMPARISONS:
            raise self._unreadable()
        swapped = not isinstance(left, ast.Name | ast.Attribute)
        cells = self._named(right if swapped else left)
        by_order = not isinstance(sign, ast.Eq | ast.NotEq)
        values, target = _on_one_scale(cells, self._value(left if swapped else right), by_order)
        holds = _COMPARISONS[type(sign)](*((target, values) if swapped else (values, target)))
        return np.where(cells.answered(), np.where(holds, _TRUE, _FALSE), _UNKNOWN)

    def _named(self, node: ast.expr) -> Cells:
        if not isinstance(node, ast.Name | ast.Attribute):
            raise self._unreadable()
        name = ast.unparse(node)
        return self._column(self._quoted.get(name, name)).coded()

    def _value(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(value=value):
                return str(value)
            case ast.Name() | ast.UnaryOp(op=ast.USub(), operand=ast.Constant()):
                return ast.unparse(node)
        raise self._unreadable()


def _on_one_scale(cells: Cells, value: str, by_order: bool) -> tuple[Floats, float]:
    """Each row's answer and the value to compare it with, as numbers or as ranks."""
    words = [folded(word) for word in cells.words]
    if folded(value) in words:
        if by_order and not cells.is_numeric and cells.declared != "ordinal":
            raise InputError(
                f"The answers in {cells.name!r} have no order. In --where, compare them with "
                "==, != or in."
            )
        return cells.positions.astype(np.float64), words.index(folded(value))
    if math.isnan(number_in(value)) or np.isnan(cells.numbers).all():
        raise unknown_name(f"answer in {cells.name!r} called", value, masked(cells).texts())
    return cells.values(), number_in(value)
