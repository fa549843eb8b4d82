"""What stands for no answer: the user's codes, the file's markers, and codes nobody declared."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from partita.core.arrays import Bools
from partita.core.errors import InputError
from partita.core.reading.cells import Cells, folded, numeral
from partita.core.reading.numerals import number_in
from partita.core.wording import listed

FILE_MARKERS = frozenset({"na", "nan", "<na>", "#n/a", "#null!", "null", "."})
"""What programs write in every empty cell. Among words, one counts if the file uses it that way."""

_MARKERS = FILE_MARKERS | {"n/a", "n.a", "?", "-", "--", "–", "—", "..", "...", "missing", "\\n"}
_SPREADSHEET_ERROR = re.compile(r"#[\w/]+[!?]|#nv|#n/d|\.[a-z]")

_LARGE = [sign * code for sign in (1, -1) for code in (66, 77, 88, 96, 97, 98, 99)] + [
    sign * code
    for sign in (1, -1)
    for digits in range(3, 9)
    for code in (*range(10**digits - 4, 10**digits), int("7" * digits), int("8" * digits))
]
FAR_CODES = np.array([-9, -8, -7, *_LARGE], float)
"""Customary codes for no answer that stand out even among measurements."""

_CODES = frozenset([*FAR_CODES.tolist(), -1, -2, -3, -4, -5, -6, 8, 9])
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
_FEW = 11


def is_marker(text: str) -> bool:
    """Whether the text means "no value" when it stands among numbers."""
    key = folded(text)
    return key in _MARKERS or bool(_SPREADSHEET_ERROR.fullmatch(key))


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


def refuse_undeclared_codes(columns: Sequence[Cells], *, named_rows: bool) -> None:
    """Stop at a −99 among answers 1 to 5: the data cannot say whether it is an answer."""
    coded = [cells for cells in columns if cells.codes is not None]
    found = {cells.name: stray for cells in coded if (stray := _stray_codes(cells))}
    if found:
        _spare_tails_of_counts(found, coded)
    found = _beyond_the_usual_scale(coded) | {name: stray for name, stray in found.items() if stray}
    if found and named_rows:
        # In a table of counts, 999 is a count like any other.
        largest = max(_largest_answer(cells) for cells in columns)
        found = {name: [c for c in found[name] if not 0 < c < 4 * largest] for name in found}
    codes = [numeral(code) for code in sorted({c for stray in found.values() for c in stray})]
    if codes:
        options = " ".join(f"--missing {code}" for code in codes)
        one = len(codes) == 1
        raise InputError(
            f"{listed(codes)} {'lies' if one else 'lie'} far from the other values in "
            f"{listed(name for name in found if found[name])}, like "
            f"{'a code' if one else 'codes'} for no answer. If so, add {options} "
            "(or --missing COLUMN=CODE for one column). To analyse such values as answers, "
            "add --keep codes."
        )


def _spare_tails_of_counts(found: dict[str, list[float]], columns: Sequence[Cells]) -> None:
    """Among many columns of counts, some skip 7 by chance and reach 9 a few times."""
    sevens = sum(bool((cells.numbers == 7).any()) for cells in columns)
    for cells in columns:
        if cells.name in found and sevens > len(found):
            rare = cells.counts[np.isin(cells.numbers, (8, 9))].sum() < max(cells.rows / 100, 6)
            found[cells.name] = [c for c in found[cells.name] if not (rare and c in (8, 9))]


def _beyond_the_usual_scale(columns: Sequence[Cells]) -> dict[str, list[float]]:
    """Where most items run from 1 to 5, even one 9 or 55 beside 1 to 5 is no answer."""
    scales = [c for c in columns if 1 < c.distinct <= _FEW + 1 and not c.words and c.is_whole]
    tops = Counter(c.distinct for c in scales if (c.numbers[0], c.numbers[-1]) == (1, c.distinct))
    found = {}
    for cells in scales:
        top, last = cells.distinct - 1, float(cells.numbers[-1])
        usual = tops[top] > 1 and 2 * tops[top] >= len(columns)
        if usual and (cells.numbers[0], cells.numbers[-2]) == (1, top) and last >= max(top + 3, 8):
            found[cells.name] = [last]
    return found


def _largest_answer(cells: Cells) -> float:
    ordinary = cells.numbers[~np.isin(cells.numbers, FAR_CODES)]
    return float(np.fmax.reduce(ordinary, initial=0))


def _stray_codes(cells: Cells) -> list[float]:
    """Expects the distinct numbers in rising order."""
    numbers = cells.numbers
    if not cells.is_numeric:
        # Survey tools write -99 for a skipped question even where the answers are words.
        return [float(n) for n in numbers[np.isin(numbers, FAR_CODES)]]
    if cells.distinct < 2 or not (numbers[0] in _CODES or numbers[-1] in _CODES):
        return []
    low, high = 0, cells.distinct
    while low < high and numbers[low] < 0 and numbers[low] in _CODES:
        low += 1
    while high > low and numbers[high - 1] > 9 and numbers[high - 1] in _CODES:
        high -= 1
    if high - low > 2 and numbers[high - 1] == 9:
        high -= 2 if numbers[high - 2] == 8 else 1
    if low == high:
        return []
    stray = [*_below(cells, low, high), *_above(cells, low, high)]
    return [numbers[at] for at in stray if not _is_labelled_as_answer(cells, at)]


def _is_labelled_as_answer(cells: Cells, at: int) -> bool:
    """Having no opinion can be a category, but not a measurement."""
    word = cells.word(at)
    measured = cells.distinct > _FEW and is_off_scale(word)
    return bool(word) and not (measured or _NO_ANSWER.search(word))


def _below(cells: Cells, low: int, high: int) -> list[int]:
    numbers, least, most = cells.numbers, cells.numbers[low], cells.numbers[high - 1]
    if least < 0:
        return [at for at in range(low) if numbers[at] < 5 * min(least, -most, -10)]
    is_scale = cells.is_whole and most - least < _FEW
    # −2, −1, 1, 2 is a scale, and so is −1, 0, 1; −1 beside 1 to 5 is not.
    if is_scale and low and least > 0 and not most / 2 <= -numbers[0] <= most + 1:
        return list(range(low))
    bridged = ((numbers[:low] > -7) & (numbers[:low] < (-2 if is_scale else 0))).any()
    return [at for at in range(low) if numbers[at] < -9 or (numbers[at] <= -7 and not bridged)]


def _above(cells: Cells, low: int, high: int) -> list[int]:
    numbers, most = cells.numbers, cells.numbers[high - 1]
    is_scale = cells.is_whole and most < _FEW
    unbroken = is_scale and math.isclose(most - numbers[low], high - low - 1)
    small = [at for at in range(high, cells.distinct) if numbers[at] <= 9]
    apart = unbroken and small and numbers[high] - most > 1 and cells.counts[small].sum() > 2
    return (small if apart else []) + [
        at
        for at in range(high + len(small), cells.distinct)
        if is_scale or (numbers[at] > 5 * abs(most) and high - low > 2)
    ]
