"""Whether a column is nominal, ordinal, a count or continuous."""

from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from partita.core.data.table import Column, Kind
from partita.core.errors import InputError, unknown_name
from partita.core.messages import option
from partita.core.reading.free_text import masked, quoted
from partita.core.reading.missing import is_off_scale
from partita.core.reading.notes import Notes
from partita.core.reading.raw_columns import Cells, folded, numeral
from partita.core.reading.selection import Header

MOST_CODES = 11
"""The most unlabelled codes that are taken for categories, as on a scale from 0 to 10."""

_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
_ROWS_PER_CODE = 5


def wanted_types(given: Any, header: Header) -> dict[str | None, Any]:
    """The user's type for each column; under None, the type for all others."""
    return {
        name: kind
        for columns, kind in header.settings(given, "=")
        for name in ([None] if columns is None else header.select(columns))
    }


def natural_kind(cells: Cells) -> Kind:
    if cells.codes is None:
        return "continuous"
    if cells.declared in ("nominal", "ordinal"):
        return _KINDS[cells.declared]
    kind = _kind_of_values(cells)
    return "nominal" if kind == "ordinal" and any(map(is_off_scale, cells.words)) else kind


def _kind_of_values(cells: Cells) -> Kind:
    if not cells.is_numeric or not cells.distinct:
        return "nominal"
    if cells.words and 2 * sum(map(bool, cells.words)) > cells.distinct:
        return "ordinal"
    if cells.distinct > MOST_CODES or not cells.is_whole:
        return "continuous"
    narrow = cells.numbers[-1] - cells.numbers[0] < MOST_CODES
    return "ordinal" if narrow or cells.rows >= _ROWS_PER_CODE * cells.distinct else "continuous"


def with_type(cells: Cells, types: Mapping[str | None, Any]) -> tuple[Cells, Kind]:
    """The column's kind, with its answers put in order if the user listed them."""
    wanted = types.get(cells.name, types.get(None))
    if wanted is None:
        return cells, natural_kind(cells)
    if isinstance(wanted, list) or "<" in str(wanted):
        order = wanted if isinstance(wanted, list) else wanted.split("<")
        return _ordered(cells.coded(), [folded(str(answer)) for answer in order]), "ordinal"
    kind = _KINDS.get(str(wanted).lower())
    if kind is None:
        raise unknown_name("column type", str(wanted), _KINDS)
    if kind != "continuous":
        cells = cells.coded()
    _check_fits(cells, kind)
    return cells, kind


def as_column(cells: Cells, kind: Kind) -> Column:
    if kind in ("continuous", "count"):
        return Column(name=cells.name, kind=kind, label=cells.label, values=cells.values())
    return Column(
        name=cells.name,
        kind=kind,
        label=cells.label,
        values=cells.positions,
        categories=tuple(cells.texts()),
        scores=tuple((cells.numbers + 0.0).tolist()) if cells.is_numeric else (),
    )


def note_off_scale(cells: Cells, notes: Notes) -> None:
    if cells.distinct <= 2 * MOST_CODES and natural_kind(cells) == "nominal":
        for word in filter(is_off_scale, masked(cells).words):
            notes.about(
                cells.name,
                (
                    f"{quoted(word)} is kept as an answer in {{}}, so the answers have no order "
                    f"({option('missing', 'ANSWER')} makes it missing)."
                ),
            )


def check_words_among_numbers(cells: Cells, notes: Notes) -> None:
    """Stop at one stray word, or at words among measurements. Beside codes, words are answers."""
    if cells.is_numeric or cells.declared:
        return
    worded = np.isnan(cells.numbers)
    numbers = cells.numbers[~worded]
    if cells.counts[worded].sum() > cells.counts[~worded].sum():
        return
    if len(numbers) <= MOST_CODES and not (numbers % 1).any() and cells.counts[worded].max() > 1:
        line = (
            "Words stand beside numbers in {}, so each is a category (or declare "
            f"{option('missing', 'WORD')})."
        )
        notes.about(cells.name, line)
        return
    at = int(np.argmax(worded))
    raise InputError(
        f"{quoted(cells.words[at])} stands among numbers in {cells.place_of(at)}. Correct the "
        f"cell, declare it with {option('missing')}, or treat all values as categories with "
        f"{option('type', {cells.name: 'nominal'})}. For row labels, add "
        f"{option('id', cells.name)}."
    )


def _ordered(cells: Cells, order: list[str]) -> Cells:
    keys = [folded(text) for text in cells.texts()]
    for at, key in enumerate(keys):
        if key not in order:
            raise InputError(
                f"The order given for {cells.name!r} lacks the answer {quoted(cells.text(at))}. "
                f"Add it, or declare it with {option('missing')}."
            )
    positions = np.argsort([order.index(key) for key in keys])
    ordered = cells.only(positions)
    if ordered is cells:
        return cells
    return ordered.regrouped(np.arange(len(keys)), np.full(len(keys), np.nan), ordered.texts())


def _check_fits(cells: Cells, kind: Kind) -> None:
    if kind == "nominal":
        return
    if kind == "ordinal":
        if not cells.is_numeric and cells.declared != "ordinal" and cells.distinct > 2:
            raise InputError(
                f"The answers in {cells.name!r} are words with no known order. List them from low "
                f"to high, as in {option('type', {cells.name: 'small<medium<large'})}."
            )
    elif not cells.is_numeric:
        at = int(np.argmax(np.isnan(cells.numbers)))
        raise InputError(
            f"A {kind} column holds numbers, but {quoted(cells.words[at])} stands in "
            f"{cells.place_of(at)}. Declare it with {option('missing')}, or give it a number with "
            f"{option('recode')}."
        )
    elif kind == "count":
        for at in np.flatnonzero((cells.numbers < 0) | (cells.numbers % 1 > 0)).tolist():
            raise InputError(
                f"Counts are whole numbers from 0, but {numeral(cells.numbers[at])} stands in "
                f"{cells.place_of(at)}. Declare it with {option('missing')}, or choose the type "
                "continuous."
            )
