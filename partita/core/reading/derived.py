"""Columns that were computed from another. As items, they would pass for classes.

Each rule asks for both a telling name and values that bear it out.
"""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from partita.core.reading.loading import LoadedInput
from partita.core.reading.notes import Notes
from partita.core.reading.raw_columns import Cells

_SHARE_NAME = re.compile(r"%|p[eo]u?r ?cent|prozent|pct|perc|prop|share|[ck]um|rel", re.IGNORECASE)
_WORD_BREAK = re.compile(r"[ _.-]+|(?<=[a-z])(?=[A-Z])")
_MOST_DECIMALS = 6
_FEWEST_ROWS = 30
_FEWEST_FOR_EACH_VALUE = 5
"""With fewer rows, a column can follow from another by chance."""


def follows_from_frequencies(loaded: LoadedInput, name: str, weight: str) -> bool:
    """Whether a column holds their percentages or proportions, or a running total, as rounded."""
    if not _SHARE_NAME.search(name):
        return False
    cells, frequencies = (
        loaded.interpreter.answers(loaded.raw[each], Notes(), codes_apply=False)
        for each in (name, weight)
    )
    if not (cells.is_numeric and frequencies.is_numeric):
        return False
    given, counts = cells.answered(), np.nan_to_num(frequencies.values())
    values, total = cells.values()[given], counts.sum()
    if cells.distinct < 2 or not 0 < total < np.inf:
        return False
    exact = (d for d in range(_MOST_DECIMALS) if (values.round(d) == values).all())
    decimals = next(exact, _MOST_DECIMALS)
    # A row of totals doubles the sum. Whole numbers are no proportions.
    scales = [whole / n for whole in ((100, 1) if decimals else (100,)) for n in (total, total / 2)]
    return any(
        np.abs(values - scale * source[given]).max() <= 0.51 / 10**decimals
        for source in (counts, counts.cumsum())
        for scale in (1, *scales)
    )


def regrouped_from(cells: Cells, columns: Mapping[str, Cells]) -> Cells | None:
    """The column whose values this one only joins into fewer, as age_group does with age."""
    sources = (columns[name] for name in _stems(cells.name) if name in columns)
    return next((source for source in sources if _regroups(cells, source)), None)


def _stems(name: str) -> Iterator[str]:
    for found in _WORD_BREAK.finditer(name):
        yield from (name[: found.start()], name[found.end() :])


def _regroups(coarse: Cells, fine: Cells) -> bool:
    if coarse.codes is None or ((given := fine.answered()) != coarse.answered()).any():
        return False
    fine = fine.coded()
    if given.sum() < _FEWEST_ROWS or not 1 < coarse.distinct < fine.distinct:
        return False
    group_of = np.zeros(fine.distinct, np.intp)
    group_of[fine.positions[given]] = coarse.positions[given]
    if (group_of[fine.positions[given]] != coarse.positions[given]).any():
        return False
    if given.sum() >= _FEWEST_FOR_EACH_VALUE * fine.distinct:
        return True
    # Measurements that all differ determine any column, so theirs must be cut into ranges.
    cuts = np.count_nonzero(np.diff(group_of[fine.numbers.argsort()]))
    return fine.is_numeric and bool(cuts < coarse.distinct)
