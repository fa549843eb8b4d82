"""Recoding, collapsing and reversing answers."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from partita.core.data.table import MISSING
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.reading.free_text import masked
from partita.core.reading.missing import matching
from partita.core.reading.notes import Notes
from partita.core.reading.numerals import number_in
from partita.core.reading.raw_columns import Cells, compact, folded, numeral, tidy
from partita.core.reading.selection import Header
from partita.core.wording import listed

Rules = list[tuple[str, str]]
Ends = list[float] | None


def recodings(given: Any, header: Header) -> list[tuple[list[str], Rules]]:
    """Each "COLUMNS: OLD=NEW; OLD=NEW" as its columns and its rules."""
    found = []
    for columns, rules in header.settings(given, ":"):
        if isinstance(rules, Mapping):
            pairs = [["" if side is None else side for side in pair] for pair in rules.items()]
        else:
            pairs = [rule.rsplit("=", 1) for rule in str(rules).split(";") if rule.strip()]
        if columns is None or not pairs or any(len(pair) != 2 for pair in pairs):
            raise InputError(
                f"{option('recode')} takes 'COLUMNS: OLD=NEW; OLD=NEW', as in 'Q1..Q5: 1,2=1; "
                f"3,4=2', not {rules!r}."
            )
        found.append((header.select(columns), [(tidy(str(a)), tidy(str(b))) for a, b in pairs]))
    return found


def check_rules(columns: list[Cells], rules: Rules) -> None:
    """Refuse a rule for a word that no column holds. A code that nobody chose is allowed."""
    for old, _ in rules:
        known = all(_names_something(columns, part) for part in old.split(","))
        if old and not (known or _is_one_answer(columns, old)):
            answers = dict.fromkeys(
                text for cells in columns for text in masked(cells.coded()).texts()
            )
            raise InputError(
                f"{option('recode')} names {old!r}, but the answers in "
                f"{listed(cells.name for cells in columns)} are {listed(map(repr, answers))}."
            )


def _names_something(columns: list[Cells], term: str) -> bool:
    numeric = not math.isnan(number_in(term.strip(" .").partition("..")[0]))
    return any((numeric and c.is_numeric) or matching(c.coded(), term).any() for c in columns)


def _is_one_answer(columns: list[Cells], term: str) -> bool:
    return any(folded(word) == folded(term) for cells in columns for word in cells.words)


def recoded(cells: Cells, rules: Rules) -> Cells:
    """Recode each answer by the first rule that names it. An empty side means missing."""
    cells = cells.coded()
    new: dict[int, str] = {}
    if (fill := dict(rules).get("")) and not cells.answered().all():
        cells, new[0] = _with_gaps_first(cells), fill
    for old, value in rules:
        for at in np.flatnonzero(matching(cells, old)).tolist() if old else ():
            new.setdefault(at, value)
    keys = [_key(cells, at, new.get(at)) for at in range(cells.distinct)]
    order = list(dict.fromkeys(key for key in keys if key != ""))
    numeric = not any(isinstance(key, str) for key in order)
    positions = {key: at for at, key in enumerate(sorted(order) if numeric else order)}
    targets = np.array([positions.get(key, MISSING) for key in keys], np.intp)
    words = [""] * len(positions)
    for at in sorted(range(cells.distinct), key=new.__contains__):
        if targets[at] != MISSING:
            renamed = new[at] if at in new and isinstance(keys[at], str) else ""
            words[targets[at]] = renamed if at in new else cells.word(at)
    numbers = np.array([np.nan if isinstance(key, str) else key for key in positions], float)
    result = cells.regrouped(targets, numbers, words)
    runs = targets[targets != MISSING]
    in_order = (cells.is_numeric or cells.declared == "ordinal") and (np.diff(runs) >= 0).all()
    result.value_labels = {}
    result.declared = "" if numeric else "ordinal" if in_order else "nominal"
    return result


def _with_gaps_first(cells: Cells) -> Cells:
    words = [" ", *map(cells.word, range(cells.distinct))]
    codes = compact(cells.positions.astype(np.intp) - MISSING, len(words))
    return replace(cells, codes=codes, numbers=np.append(np.nan, cells.numbers), words=words)


def _key(cells: Cells, at: int, new: str | None) -> float | str:
    number = cells.numbers[at] if new is None else number_in(new)
    if not math.isnan(number):
        return float(number)
    return folded(cells.word(at) if new is None else new)


def reversals(given: Any, header: Header) -> dict[str, Ends]:
    """The columns to reverse, with the ends of their scale where those are given."""
    found: dict[str, Ends] = {}
    for columns, scale in header.settings(given, "="):
        if columns is None:
            found |= dict.fromkeys(header.select(scale))
        else:
            found |= dict.fromkeys(header.select(columns), _ends(scale))
    return found


def _ends(scale: Any) -> Ends:
    if scale is None:
        return None
    parts = scale if isinstance(scale, list) else str(scale).split("..")
    ends = [number_in(str(part)) for part in parts]
    if len(ends) != 2 or not -math.inf < ends[0] <= ends[1] < math.inf:
        raise InputError(f"Give a scale to {option('reverse')} as in 'Q1,Q2=1..5', not {scale!r}.")
    return ends


def reversed_scale(cells: Cells, ends: Ends, notes: Notes) -> tuple[Cells, Ends]:
    """The column as lowest + highest − x, with each label on its answer, and the ends used."""
    cells = cells.coded()
    backwards = np.arange(cells.distinct)[::-1]
    if not cells.distinct or not (ends or cells.is_numeric):
        notes.about(cells.name, "Reversed the order of the answers in {}.")
        return cells.only(backwards), ends
    low, high = ends or (float(cells.numbers[0]), float(cells.numbers[-1]))
    notes.about(cells.name, f"Reversed {{}}: x became {numeral(low + high)} − x.")
    turned = cells.only(backwards)
    return replace(turned, numbers=low + high - turned.numbers), [low, high]


def reversed_like(cells: Cells, ends: Ends) -> Cells:
    """New rows reversed about a fitted scale. A value beyond it keeps its name, to be reported."""
    cells = cells.coded()
    if ends is None:
        return cells
    beyond = (cells.numbers < ends[0]) | (cells.numbers > ends[1])
    words = [cells.text(at) if out else cells.word(at) for at, out in enumerate(beyond)]
    return reversed_scale(replace(cells, words=words), ends, Notes())[0]


def check_reversible(cells: Cells, ends: Ends) -> None:
    if not cells.is_numeric:
        if cells.declared != "ordinal" and cells.distinct > 2:
            raise InputError(
                f"{cells.name!r} cannot be reversed, as its answers have no known order. List "
                "them from low to high, as in "
                f"{option('type', {cells.name: 'small<medium<large'})}."
            )
    elif ends and ((cells.numbers < ends[0]) | (cells.numbers > ends[1])).any():
        raise InputError(
            f"{cells.name!r} has values outside the scale {numeral(ends[0])}..{numeral(ends[1])} "
            f"given to {option('reverse')}. Correct the scale, or declare those values with "
            f"{option('missing')}."
        )
