"""Turn typed cells into answers: numbers, missing values, one spelling for each word."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Bools
from partita.core.options.reading import ReadOptions
from partita.core.parsing import each
from partita.core.reading import limits
from partita.core.reading.missing import FILE_MARKERS, is_marker, is_off_scale, matching
from partita.core.reading.notes import Notes
from partita.core.reading.numerals import is_ambiguous, is_number, marks_shown, number_in
from partita.core.reading.raw_columns import Cells, Sheet, folded, tidy
from partita.core.reading.scales import scale_order
from partita.core.reading.selection import Header
from partita.core.reading.tick_lists import are_tick_lists, refuse_ticked_options

_SAMPLE_SIZE = 200
_NUMBERED = re.compile(
    r"\(?(-?\d{1,3})(?:(?: ?[-–=:.)] ?| ?\()[^\W\d].*|\+| (?:or|ou|oder|o) m\w+)"
)


class Interpreter:
    """Reads one column at a time, in the light of the whole sheet."""

    def __init__(
        self, sheet: Sheet, header: Header, options: ReadOptions, *, asks: bool = True
    ) -> None:
        self._sheet, self._options, self._asks = sheet, options, asks
        self._everywhere: list[object] = []
        self._missing: dict[str, list[object]] = {}
        for columns, codes in header.settings(options.missing, "="):
            if columns is None:
                self._everywhere.append(codes)
            for name in header.select(columns):
                self._missing.setdefault(name, []).extend(each(codes))

    def answers(self, cells: Cells, notes: Notes, *, codes_apply: bool = True) -> Cells:
        """The distinct answers in order: numbers rising, then words."""
        terms = self._everywhere + self._missing.get(cells.name, []) if codes_apply else []
        if cells.codes is None:
            if not terms:
                return cells
            cells = cells.coded()
        if cells.words and are_tick_lists(cells):
            unread = np.full(cells.distinct, np.nan)
            cells = replace(cells, numbers=unread, words=cells.texts(), declared="nominal")
        elif cells.words:
            cells = _with_leading_codes(self._with_numbers(cells, notes))
        if terms:
            cells = _without_terms(cells, terms)
        if not cells.is_numeric:
            cells = self._without_markers(cells, notes)
        if cells.had_na:
            _note_marker(notes, "NA", cells.name)
        limits.check_sizes(cells)
        return self._merged(cells, notes) if cells.words else _merged_numbers(cells)

    def _with_numbers(self, cells: Cells, notes: Notes) -> Cells:
        unread = np.flatnonzero(np.isnan(cells.numbers)).tolist()
        marked = [at for at in unread if "," in cells.words[at] or "." in cells.words[at]]
        mark = self._decimal_mark(cells, marked) if marked else "."
        numbers, words = cells.numbers.copy(), list(cells.words)
        for at in unread:
            number = number_in(words[at], mark)
            if not math.isnan(number):
                numbers[at], words[at] = number, ""
        if any(not words[at] and "," in cells.words[at] for at in marked):
            role = "decimal marks" if mark == "," else "thousands marks"
            notes.about(
                cells.name, f"Commas are {role} in {{}} ({option('decimal')} changes that)."
            )
        read = replace(cells, numbers=numbers, words=words if any(words) else ())
        read.counts = cells.counts
        return read

    def _decimal_mark(self, cells: Cells, marked: Sequence[int]) -> str:
        if self._options.decimal:
            return self._options.decimal
        shown = marks_shown(cells.words[at] for at in marked[:_SAMPLE_SIZE])
        if shown == {","} and self._asks:
            refuse_ticked_options(cells, marked, self._sheet.separator)
        if len(shown) == 1:
            return shown.pop()
        doubtful = next((at for at in marked if is_ambiguous(cells.words[at])), None)
        if doubtful is None or not _mostly_numbers(cells):
            return "."
        if len(self._marks_in_sheet) == 1:
            return next(iter(self._marks_in_sheet))
        text = cells.words[doubtful].strip()
        if not self._asks or ("." in text and self._sheet.separator == ","):
            return "."
        raise InputError(
            f"{text!r} in {cells.place_of(doubtful)} is {number_in(text, '.'):g} with a decimal "
            f"point and {number_in(text, ','):g} with a decimal comma, and nothing in the data "
            f"says which is meant. Add {option('decimal', '.')} or {option('decimal', ',')}"
        )

    @cached_property
    def _marks_in_sheet(self) -> set[str]:
        shown: set[str] = set()
        for cells in self._sheet.columns:
            if cells.words and _mostly_numbers(cells):
                shown |= marks_shown(cells.words[:_SAMPLE_SIZE])
            elif cells.codes is None and self._sheet.separator != ",":
                shown.add(".")
        return shown

    def _without_markers(self, cells: Cells, notes: Notes) -> Cells:
        if "markers" in self._options.kept:
            return cells
        worded = np.flatnonzero(np.isnan(cells.numbers)).tolist()
        markers = [at for at in worded if is_marker(cells.words[at])]
        among_numbers = len(markers) == len(worded) or (markers and _mostly_numbers(cells))
        blank = np.zeros(cells.distinct, bool)
        for at in markers:
            word = tidy(cells.words[at])
            if among_numbers or folded(word) in self._markers_in_sheet:
                blank[at] = True
                _note_marker(notes, word, cells.name)
            elif folded(word) in FILE_MARKERS:
                line = (
                    f"{word!r} is kept as an answer in {{}} ({option('missing', word)} makes it "
                    "missing)."
                )
                notes.about(cells.name, line)
        return cells.without(blank)

    @cached_property
    def _markers_in_sheet(self) -> set[str]:
        """The markers that stand in a numeric column, or in several columns."""
        uses: Counter[str] = Counter()
        for cells in self._sheet.columns:
            uses["na"] += 2 * cells.had_na
            short = {folded(word) for word in cells.words if len(word) < 10} & FILE_MARKERS
            for marker in short:
                uses[marker] += 2 if _mostly_numbers(cells) else 1
        return {marker for marker, count in uses.items() if count > 1}

    def _merged(self, cells: Cells, notes: Notes) -> Cells:
        spelling = str if "spellings" in self._options.kept else folded
        groups: dict[float | str, list[int]] = {}
        for at, number in enumerate(cells.numbers.tolist()):
            key = spelling(cells.words[at]) if math.isnan(number) else number
            groups.setdefault(key, []).append(at)
        if any(isinstance(key, str) and len(group) > 1 for key, group in groups.items()):
            notes.about(
                cells.name,
                (
                    "Spellings that differ only in case, spaces or a full stop are one answer in "
                    f"{{}} ({option('keep', 'spellings')} keeps them apart)."
                ),
            )
        order, declared = _in_order(list(groups), cells.declared)
        targets = np.empty(cells.distinct, np.intp)
        for position, key in enumerate(order):
            targets[groups[key]] = position
        usual = [_usual_spelling(cells, groups[key]) for key in order]
        words = [cells.words[at] if spelling is str else tidy(cells.words[at]) for at in usual]
        merged = cells.regrouped(targets, cells.numbers[usual], words)
        if declared:
            merged.declared = "ordinal"
        return merged


def _without_terms(cells: Cells, terms: Sequence[object]) -> Cells:
    def named(among: Cells) -> Bools:
        return np.asarray(np.logical_or.reduce([matching(among, term) for term in terms]))

    if labels := cells.value_labels:
        offered = Cells(name=cells.name, numbers=np.array([*labels]), words=[*labels.values()])
        left = {code: labels[code] for code in offered.numbers[~named(offered)].tolist()}
        cells = replace(cells, value_labels=left)
    return cells.without(named(cells))


def _with_leading_codes(cells: Cells) -> Cells:
    """Read answers such as "1 - Never", "5 (Always)" and "4 or more" as codes with labels."""
    if cells.is_numeric or cells.distinct > _SAMPLE_SIZE:
        return cells
    numbers, labels = cells.numbers.copy(), dict[float, str]()
    for at in np.flatnonzero(np.isnan(numbers)).tolist():
        text = folded(cells.words[at])
        if found := _NUMBERED.fullmatch(text):
            numbers[at] = code = float(found[1])
            if labels.setdefault(code, text) != text or code in cells.numbers:
                return cells
        elif not is_marker(text):
            return cells
    # One alone must top the numbers: "5+" does, and "3 (approx.)" among them is a remark.
    tops = len(labels) == 1 and max(labels) - 1 == np.fmax.reduce(cells.numbers)
    return replace(cells, numbers=numbers) if len(labels) > 1 or tops else cells


def _usual_spelling(cells: Cells, group: list[int]) -> int:
    """The most frequent spelling; of equals, one that mixes capitals and small letters."""

    def preference(at: int) -> tuple[int, bool, str]:
        word = cells.words[at]
        return cells.counts[at], not (word.islower() or word.isupper()), word

    return group[0] if len(group) == 1 else max(group, key=preference)


def _in_order(keys: list[float | str], declared: str) -> tuple[list[float | str], bool]:
    """The answers in their order, and whether that order means something."""
    words = [key for key in keys if isinstance(key, str)]
    if words and declared == "ordinal":
        return keys, True
    beside = sorted(filter(is_off_scale, words)) if len(words) <= _SAMPLE_SIZE else []
    steps = [word for word in words if word not in beside]
    if len(words) == len(keys) and (scale := scale_order(steps)):
        return [*scale, *beside], not beside
    numbers = sorted(key for key in keys if not isinstance(key, str))
    return [*numbers, *(words if declared == "nominal" else sorted(words))], False


def _merged_numbers(cells: Cells) -> Cells:
    if (cells.numbers[1:] > cells.numbers[:-1]).all():
        return cells
    numbers, targets = np.unique(cells.numbers, return_inverse=True)
    return cells.regrouped(targets, numbers, ())


def _mostly_numbers(cells: Cells) -> bool:
    """Whether most rows hold numbers, with the markers of empty cells set aside."""
    balance = 0
    for at, word in enumerate(cells.words[:_SAMPLE_SIZE]):
        if not math.isnan(cells.numbers[at]) or is_number(word):
            balance += cells.counts[at]
        elif not is_marker(word):
            balance -= cells.counts[at]
    return bool(balance > 0)


def _note_marker(notes: Notes, marker: str, name: str) -> None:
    notes.about(
        name,
        f"{marker!r} counts as missing in {{}} ({option('keep', 'markers')} makes it an answer).",
    )
