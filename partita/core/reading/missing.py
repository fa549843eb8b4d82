"""What stands for no answer: the user's codes, the file's markers, and labels that say so."""

import re

import numpy as np

from partita.core.numerics.arrays import Bools
from partita.core.reading.numerals import number_in
from partita.core.reading.raw_columns import Cells, folded

FILE_MARKERS = frozenset({"na", "nan", "<na>", "#n/a", "#null!", "null", "."})
"""What programs write in empty cells. Among words, one counts if the file uses it that way."""

_MARKERS = FILE_MARKERS | {"n/a", "n.a", "?", "-", "--", "–", "—", "..", "...", "missing", "\\n"}
_MARKERS |= {"*", "k.a", "k. a", "ns/nr"}
_SPREADSHEET_ERROR = re.compile(r"#[\w/]+[!?]|#nv|#n/d|\.[a-z]")

_LARGE = [sign * code for sign in (1, -1) for code in (66, 77, 88, 96, 97, 98, 99)] + [
    sign * code
    for sign in (1, -1)
    for digits in range(3, 9)
    for code in (*range(10**digits - 4, 10**digits), int("7" * digits), int("8" * digits))
]
FAR_CODES = np.array([-9, -8, -7, *_LARGE], float)
"""Customary codes for no answer that stand out even among measurements."""

_NO_ANSWER = re.compile(
    r"missing|refus|recus|no answer|not (answered|asked|administered|reached|stated)|omitted|"
    r"invalid|keine angabe|verweigert|fehlend|não respond|no contesta|sans réponse",
    re.IGNORECASE,
)
_NO_OPINION = re.compile(
    r"do(n['’]?| no)t know|can(['’]?|no)t (say|choose)|no opinion|not applicable|^n/a$|"
    r"does(n['’]?| no)t apply|prefer not|wei(ß|ss) nicht|não s(ei|abe)|no s(é|abe)|ne sai[st] pas",
    re.IGNORECASE,
)


def is_marker(text: str) -> bool:
    """Whether the text means "no value" when it stands among numbers."""
    key = folded(text)
    return key in _MARKERS or bool(_SPREADSHEET_ERROR.fullmatch(key))


def says_no_answer(label: str) -> bool:
    return bool(_NO_ANSWER.search(label))


def is_off_scale(label: str) -> bool:
    """Whether an answer such as "Don't know" stands beside a scale, and is no step of it."""
    return bool(_NO_OPINION.search(label) or _NO_ANSWER.match(label))


def matching(cells: Cells, term: object) -> Bools:
    """The distinct cells that a user's term names: a word, a number, "1..3" or a list of them."""
    text = str(term).strip()
    key = folded(text)
    found = np.zeros(cells.distinct, bool)
    if cells.words:
        found |= [bool(word) and folded(word) == key for word in cells.words]
    if found.any():
        return found
    if "," in text:
        return np.asarray(np.any([matching(cells, part) for part in text.split(",")], axis=0))
    low, dots, high = text.partition("..")
    if not dots:
        return np.asarray(cells.numbers == number_in(text))
    first, last = number_in(low or "-inf"), number_in(high or "inf")
    within = (cells.numbers >= first) & (cells.numbers <= last)
    return np.asarray(within) if low or high else found
