"""Numbers and lists as they appear in sentences and tables."""

from collections.abc import Iterable


def number(value: float | None, digits: int = 2) -> str:
    """A fixed number of decimals, or a dash where there is no value."""
    if value is None or value != value:
        return "–"
    return f"{round(value, digits) + 0:.{digits}f}"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(items: Iterable[object], most: int = 8) -> str:
    """ "a, b and c", cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
