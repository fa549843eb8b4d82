"""Parse the values of options: lists, whole numbers and ranges."""

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from partita.core.errors import InputError
from partita.core.messages import option

MOST_RUNS = 1_000_000
NUMBER = re.compile(r"[+-]?(\d{1,30}\.?\d{0,30}|\.\d{1,30})(e[+-]?\d{1,2})?", re.I | re.ASCII)
_SPAN = re.compile(r"(\d{1,9})\s*(?:-|–|\.\.|:)\s*(\d{1,9})", re.ASCII)


def names(given: str | Iterable[str] | None) -> list[str]:
    """ "a,b" or ["a", "b"] as a list without repeats."""
    return list(dict.fromkeys(str(part) for part in list_items(given)))


def whole_numbers(given: object, what: str, low: int, high: int) -> list[int]:
    """3, "1-8", "2,4" or range(1, 9) as a list without repeats."""
    found: list[int] = []
    for part in list_items(given):
        ends = _SPAN.fullmatch(part) if isinstance(part, str) else None
        first, last = ends.groups() if ends else (part, part)
        first, last = (whole_number(end, what, low, high) for end in (first, last))
        if last < first:
            raise InputError(f"The range {part!r} of {what} runs backwards: write {last}-{first}.")
        refuse_too_many(len(found) + last - first + 1)
        found += range(first, last + 1)
    if not found:
        raise InputError(f"{what} is empty. Give a number such as 3, or a range such as 1-8.")
    return list(dict.fromkeys(found))


def whole_number(given: object, what: str, low: int, high: int) -> int:
    value = scalar(given) if isinstance(given, str) else given
    if isinstance(value, Real) and not isinstance(value, bool):
        number: Any = value
        if low <= number <= high and number % 1 == 0:
            return int(number)
    raise InputError(f"{what} must be a whole number from {low} to {high:,}, not {given!r}.")


def assignments(options: Iterable[str]) -> dict[str, str]:
    """The NAME=VALUES of a repeated option. A name given twice gets both lists."""
    found: dict[str, str] = {}
    for pair in options:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not equals or not name:
            raise InputError(
                f"{option('set')} takes NAME=VALUES, such as epsilon=0:1:0.1, not {pair!r}."
            )
        found[name] = f"{found[name]},{text}" if name in found else text
    return found


def each(given: Any) -> list[Any]:
    """A repeatable option's values, whether there is none, one or several."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def list_items(given: object) -> list[Any]:
    if given is None:
        return []
    if isinstance(given, str):
        return [part.strip() for part in given.split(",") if part.strip()]
    if getattr(given, "ndim", None) == 0:
        return [given.item()]  # type: ignore[attr-defined]
    if isinstance(given, Iterable) and not isinstance(given, Mapping):
        if isinstance(given, range):
            refuse_too_many(len(given[: MOST_RUNS + 1]))
        return [part for item in given for part in list_items(item)]
    return [given]


def scalar(text: str) -> bool | int | float | str:
    if NUMBER.fullmatch(text):
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def refuse_too_many(size: int) -> None:
    if size > MOST_RUNS:
        raise InputError(f"The grid has more than {MOST_RUNS:,} runs. Use fewer values.")
