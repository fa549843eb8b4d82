"""Find and mask respondents' own words, so that they are not stored or shown."""

import math
import re
from collections import Counter
from dataclasses import replace
from statistics import median

import numpy as np

from partita.core.data.disclosure_control import FEWEST_IN_A_CELL
from partita.core.numerics.arrays import Floats
from partita.core.reading import limits
from partita.core.reading.missing import is_marker, is_off_scale
from partita.core.reading.numerals import is_number
from partita.core.reading.raw_columns import Cells, folded
from partita.core.reading.scales import scale_order

_LONGEST_TERM = 3
"""The most words in a short answer. Anything longer may be a sentence."""
_FEWEST_ROWS = 20
"""The fewest rows in which rarity means anything."""
_FEWEST_RESPONDENTS = 30
"""The fewest rows in which a rare short answer is unlike an ordinary option."""
_BOX_NAME = re.compile(
    r"(?<![a-z])(other|specify|text|comments?|remarks?|notes?|feedback|anything.else|"
    r"sonstiges?|kommentar|outr[oa]|otr[oa]|autre|comment?[aá]i?r\w+)(?![a-z])",
    re.IGNORECASE,
)
_TICK_LIST = re.compile(r"[\d,; ]+")


def is_free_text(cells: Cells) -> bool:
    """Whether the whole column is a comment box, however few wrote in it."""
    if cells.distinct > 5 * limits.MOST_CATEGORIES:
        return True
    if (cells.counts >= FEWEST_IN_A_CELL).all():
        return False
    uses = _uses(cells)
    once = [word for word, count in uses.items() if count == 1]
    answered = uses.total()
    if is_sparse(cells) and (
        _has_sentences(uses) or (once and _BOX_NAME.search(f"{cells.name} {cells.label}"))
    ):
        return True
    if 2 * len(once) < len(uses):
        return False
    if len(once) > 1 and cells.rows >= _FEWEST_ROWS and is_sparse(cells):
        return True
    if sum(map(_is_long, once)) >= 3 and len(uses) > 7:
        return True
    return len(once) >= 15 and 4 * len(once) > answered


def is_prose(cells: Cells) -> bool:
    """Whether words that all differ are comments, and not the names of the rows."""
    lengths = [len(word.split()) for word in cells.words[:100]]
    is_box = _BOX_NAME.search(cells.name) or median(lengths) > 2 * _LONGEST_TERM
    return bool(is_box and cells.rows >= _FEWEST_ROWS)


def is_sparse(cells: Cells) -> bool:
    return bool(cells.counts.sum() <= 0.7 * cells.rows)


def masked(cells: Cells, *, typed: bool = False, frequencies: Floats | None = None) -> Cells:
    """Give a neutral label to each rare answer that may be a write-in. No figure changes.

    Where the user has `typed` the column as categories, only sentences lose their labels.
    """
    if cells.is_numeric or cells.declared == "ordinal" or cells.counts.min() >= FEWEST_IN_A_CELL:
        return cells
    if frequencies is not None:
        counts = np.bincount(cells.positions + 1, frequencies, cells.distinct + 1)[1:]
        cells = replace(cells)
        cells.counts = counts.astype(np.intp)
    uses, is_short = _uses(cells), cells.rows < _FEWEST_ROWS
    rare = [word for word in cells.words if 0 < uses[folded(word)] < FEWEST_IN_A_CELL]
    has_prose = is_free_text(cells) or (_has_sentences(uses) and not is_short)
    beside_options = cells.rows >= _FEWEST_RESPONDENTS and 4 * len(rare) <= cells.counts.sum()
    if typed:
        rare = list(filter(_is_long, rare)) if has_prose else []
    if not (rare and (has_prose or beside_options)):
        return cells
    labels = {word: f"(rare answer {number})" for number, word in enumerate(rare, 1)}
    return replace(cells, words=[labels.get(word, word) for word in cells.words])


def quoted(word: str) -> str:
    """A cell for a message, unless it may be somebody's sentence."""
    if len(word) > 40 or (_is_long(word) and not _is_stock(word)):
        return f"a text of {len(word):,} characters"
    return repr(word)


def _uses(cells: Cells) -> Counter[str]:
    """The rows that hold each answer in words, but for the stock answers of questionnaires."""
    uses: Counter[str] = Counter()
    for word, number, count in zip(cells.words, cells.numbers, cells.counts.tolist(), strict=True):
        if math.isnan(number) and not (is_number(word) or _is_stock(word)):
            uses[folded(word)] += count
    return uses


def _is_stock(word: str) -> bool:
    if is_marker(word) or _TICK_LIST.fullmatch(word) or scale_order([folded(word)]):
        return True
    return is_off_scale(word) and len(word.split()) <= _LONGEST_TERM + 1


def _is_long(word: str) -> bool:
    # Chinese and Japanese have no spaces between words.
    return len(word.split()) > _LONGEST_TERM or sum(sign >= "\u3000" for sign in word) > 10


def _has_sentences(uses: Counter[str]) -> bool:
    """Whether a rare answer is long, and much longer than the usual ones."""
    usual = max((len(word) for word, n in uses.items() if n >= FEWEST_IN_A_CELL), default=0)
    return any(len(word) > 1.5 * usual and _is_long(word) for word in uses)
