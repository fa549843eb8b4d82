"""Numbers as people write them: with a decimal point or comma, and with thousands marks."""

import math
import re
import unicodedata
from collections.abc import Iterable

_GAP = "[ ']"


def _form(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:(?:{thousands}|{_GAP})\d{{3}})+"
    digits = rf"(?:{whole})(?:{decimal}\d*)?|{decimal}\d+"
    return re.compile(rf"[$€£]? ?([+-]?(?:{digits})(?:[eE][+-]?\d+)?) ?[%$€£]?", re.ASCII)


_FORMS = {".": _form(r"\.", ","), ",": _form(",", r"\.")}
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
_INFINITE = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf, "infinity": math.inf}


def number_in(text: str, decimal: str = ".") -> float:
    """The number that `text` stands for with that decimal mark, or NaN."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    elif text.isdigit():
        return float(text)
    text = text.strip()
    if found := _FORMS[decimal].fullmatch(text):
        return float(found[1].translate(_TO_PYTHON[decimal]))
    return _INFINITE.get(text.lower(), math.nan)


def is_number(text: str) -> bool:
    return any(not math.isnan(number_in(text, mark)) for mark in _FORMS)


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some of the texts can only be read with."""
    shown: set[str] = set()
    for text in texts:
        fitting = [mark for mark in _FORMS if not math.isnan(number_in(text, mark))]
        if len(fitting) == 1:
            shown.add(fitting[0])
    return shown


def is_ambiguous(text: str) -> bool:
    """Whether the decimal mark decides which number it is, as in 1,234."""
    return abs(number_in(text, ".") - number_in(text, ",")) > 0
