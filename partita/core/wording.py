"""Numbers and lists as they appear in sentences and tables."""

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


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(items: Iterable[object], most: int = 8) -> str:
    """ "a, b and c", cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
