"""Lists of column names, where a name may itself hold commas."""

from collections.abc import Callable, Iterable


def as_texts(given: object) -> list[str]:
    """One text or any collection of them as a flat list, with nothing split."""
    if given is None:
        return []
    if hasattr(given, "tolist"):
        given = given.tolist()
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [text for item in given for text in as_texts(item)]
    return [str(given)] if str(given).strip() else []


def split_names(text: str, is_known: Callable[[str], object], most_commas: int) -> list[str]:
    """Split at the commas that are no part of a known term. The longest term wins."""
    if is_known(text):
        return [text]
    pieces, terms, start = text.split(","), [], 0
    while start < len(pieces):
        stops = range(min(start + most_commas + 1, len(pieces)), start + 1, -1)
        stop = next((at for at in stops if is_known(",".join(pieces[start:at]).strip())), start + 1)
        terms.append(",".join(pieces[start:stop]).strip())
        start = stop
    return [term for term in terms if term]
