"""Numbers and lists as they appear in sentences and tables."""

import math
from collections.abc import Iterable
from typing import Self


class Rounded(str):
    """A figure as it is shown, which still knows its value, for a spreadsheet."""

    exact: float | None

    def __new__(cls, shown: str, exact: float | None = None) -> Self:
        text = super().__new__(cls, shown)
        text.exact = getattr(shown, "exact", exact)
        return text


def number(value: float | None, digits: int = 2) -> str:
    """A fixed number of decimals, or a dash where there is no value."""
    if value is None or value != value:
        return "–"
    return Rounded(f"{round(value, digits) + 0:.{digits}f}", value)


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else number(p, 3)


def p_is(p: float | None) -> str:
    shown = p_value(p)
    return f"p {shown}" if shown.startswith("<") else f"p = {shown}"


def significant(value: float | None) -> str:
    """Three decimals for usual numbers; three figures for the very large and very small."""
    if value is None or value == 0 or 0.01 <= abs(value) < 100:
        return number(value, 3)
    if 1e-5 <= abs(value) < 1e7:
        return number(value, max(0, 2 - math.floor(math.log10(abs(value))) + (abs(value) >= 1)))
    return f"{value:.2e}"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(items: Iterable[object], most: int = 8) -> str:
    """ "a, b and c", cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
