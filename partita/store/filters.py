"""The language of `--where`, parsed into SQLAlchemy expressions with bound values.

either     = both ("or" both)*
both       = negation ("and" negation)*
negation   = "not" negation | "(" either ")" | comparison
comparison = operand (OPERATOR operand)+ | NAME ["not"] "in" list | NAME "is" ["not"] "null"
"""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from sqlalchemy import ColumnElement, and_, not_, or_

from partita.core.errors import InputError

Condition: TypeAlias = ColumnElement[bool]
Comparer: TypeAlias = Callable[[Any, Any], Any]

_MOST_CHARACTERS, _MOST_COMPARISONS, _DEEPEST = 10_000, 100, 10
_TOKEN = re.compile(
    r"""\s*(?:(?P<number>[-+−]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.]))
    | (?P<word>[^\W\d][\w.-]*) | `(?P<name>[^`]+)`
    | (?P<text>'[^']*'|"[^"]*"|[‘“][^’”]*[’”]) | (?P<sign>[<>=!]=|<>|\S))""",
    re.VERBOSE,
)
_COMPARERS: dict[str, Comparer] = {
    **dict.fromkeys(["==", "="], operator.eq),
    **dict.fromkeys(["!=", "<>"], operator.ne),
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
_KEYWORDS = {"and", "or", "not", "in", "is", "null", "none"}
_CLOSING = {"(": ")", "[": "]"}


@dataclass(frozen=True)
class Name:
    text: str


Operand: TypeAlias = Name | float | str


class Vocabulary(Protocol):
    """What the names in a filter mean."""

    def compare(self, name: Name, comparer: Comparer, other: Operand) -> Condition: ...

    def among(self, name: Name, values: list[float | str]) -> Condition: ...

    def is_missing(self, name: Name) -> Condition: ...


@dataclass(frozen=True)
class _Token:
    start: int
    sign: str = ""
    operand: Operand | None = None


def parse_filter(text: str, vocabulary: Vocabulary) -> Condition:
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"The filter is longer than {_MOST_CHARACTERS:,} characters. Shorten it.")
    if not text.isprintable() and not "".join(text.split()).isprintable():
        raise InputError(f"The filter {text!r} holds a control character. Type it again.")
    parser = _Parser(text, vocabulary)
    condition = parser.either(0)
    parser.expect("end", "'and', 'or' or the end")
    return condition


def _token(match: re.Match[str]) -> _Token:
    kind = str(match.lastgroup)
    found, start = match[kind], match.start(kind)
    if kind == "number":
        return _Token(start, operand=float(found.replace("−", "-")))
    if kind == "text":
        return _Token(start, operand=found[1:-1])
    if kind == "sign" or (kind == "word" and found.lower() in _KEYWORDS):
        return _Token(start, sign=found.lower())
    if kind == "word" and found.lower() in ("true", "false"):
        return _Token(start, operand=float(found.lower() == "true"))
    return _Token(start, operand=Name(found))


class _Parser:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self._text, self._vocabulary = text, vocabulary
        self._tokens = [*map(_token, _TOKEN.finditer(text.rstrip())), _Token(len(text), "end")]
        self._at = 0
        if sum(t.sign in (*_COMPARERS, "in", "is") for t in self._tokens) > _MOST_COMPARISONS:
            raise InputError(
                f"The filter has more than {_MOST_COMPARISONS} comparisons. "
                "Put lists of values in the form k in (2, 3, 5)."
            )

    def either(self, depth: int) -> Condition:
        parts = [self._both(depth)]
        while self._take("or"):
            parts.append(self._both(depth))
        return or_(*parts)

    def expect(self, sign: str, description: str = "") -> None:
        if not self._take(sign):
            raise self._error(description or repr(sign))

    def _both(self, depth: int) -> Condition:
        parts = [self._negation(depth)]
        while self._take("and"):
            parts.append(self._negation(depth))
        return and_(*parts)

    def _negation(self, depth: int) -> Condition:
        if depth > _DEEPEST:
            raise InputError(f"The filter is nested more than {_DEEPEST} deep. Simplify it.")
        if self._take("not"):
            return not_(self._negation(depth + 1))
        if self._take("("):
            inner = self.either(depth + 1)
            self.expect(")")
            return inner
        return self._comparison()

    def _comparison(self) -> Condition:
        left = self._operand()
        if isinstance(left, Name) and self._tokens[self._at].sign in ("is", "in", "not"):
            return self._test_of(left)
        links = []
        while sign := self._take(*_COMPARERS):
            right = self._operand()
            links.append(self._compared(left, _COMPARERS[sign], right))
            left = right
        if not links:
            raise self._error("one of ==, !=, <, <=, >, >=, 'in' and 'is'")
        return and_(*links)

    def _test_of(self, name: Name) -> Condition:
        asks_for_null, negated = self._take("is"), self._take("not")
        if asks_for_null:
            if not self._take("null", "none"):
                raise self._error("'null'")
            test = self._vocabulary.is_missing(name)
        else:
            self.expect("in")
            test = self._vocabulary.among(name, self._list())
        return not_(test) if negated else test

    def _compared(self, left: Operand, comparer: Comparer, right: Operand) -> Condition:
        if isinstance(left, Name):
            return self._vocabulary.compare(left, comparer, right)
        if isinstance(right, Name):
            return self._vocabulary.compare(right, lambda a, b: comparer(b, a), left)
        self._at -= 1
        raise self._error("the name of a parameter or metric, without quotes,")

    def _list(self) -> list[float | str]:
        if not (opening := self._take(*_CLOSING)):
            raise self._error("a list such as (2, 3)")
        values = [self._operand()]
        while self._take(",") and self._tokens[self._at].sign != _CLOSING[opening]:
            values.append(self._operand())
        self.expect(_CLOSING[opening])
        return [value.text if isinstance(value, Name) else value for value in values]

    def _operand(self) -> Operand:
        if (operand := self._tokens[self._at].operand) is None:
            raise self._error("a name, a number or a text in quotes")
        self._at += 1
        return operand

    def _take(self, *signs: str) -> str:
        sign = self._tokens[self._at].sign
        if sign not in signs:
            return ""
        self._at += 1
        return sign

    def _error(self, wanted: str) -> InputError:
        rest = self._text[self._tokens[self._at].start :]
        place = f"at {rest[:30]!r}" if rest else "at its end"
        return InputError(
            f"The filter needs {wanted} {place}. Write it like: k >= 3 and criterion == 'vl'"
        )
