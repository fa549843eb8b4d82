"""The ends of a scale that is to be reversed, of which nobody may have chosen one."""

import re
from collections.abc import Collection

from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.reading.kinds import MOST_CODES
from partita.core.reading.missing import is_off_scale, says_no_answer
from partita.core.reading.raw_columns import Cells
from partita.core.wording import listed

_ITEM_NUMBER = re.compile(r"(\d+[a-z]?|_[^_]*|\[.*\])(_?r(ev)?)?$", re.IGNORECASE)


def scale_ends(cells: Cells, table: Collection[Cells]) -> list[float] | None:
    """A rating's ends, from its value labels or the items named like it. None for others."""
    if not _is_rating(cells):
        return None
    if labelled := _labelled_ends(cells):
        return labelled
    low, high = own = _range(cells)
    others = [other for other in table if other.name != cells.name and _is_rating(other)]
    siblings = [other for other in others if _stem(other) == _stem(cells)]
    peers = siblings if len(siblings) > 1 or cells.distinct == 2 else others
    ranges = [_range(other) for other in peers]
    wider = [each for each in ranges if each != own and each[0] <= low and high <= each[1]]
    # On a skewed scale, most items may lack the last step that one sibling shows.
    one_short = peers is siblings and any(b - a == high - low + 1 for a, b in wider)
    if low <= 1 and len(wider) <= ranges.count(own) and not one_short:
        return list(own)
    if len(siblings) > 1 and len(set(wider)) == 1 and len(wider) > 0.7 * len(siblings):
        return list(wider[0])
    likely = max(wider, key=wider.count, default=(min(low, 1), high))
    like = [other.name for other in peers if _range(other) == likely]
    beside = f", but from {likely[0]:g} to {likely[1]:g} in {listed(like, 3)}" if like else ""
    raise InputError(
        f"The answers run from {low:g} to {high:g} in {cells.name!r}{beside}, so nobody may have "
        f"chosen an end of its scale. Give the ends, as in "
        + option("reverse", f"{cells.name}={likely[0]:g}..{likely[1]:g}")
        + "."
    )


def _is_rating(cells: Cells) -> bool:
    if not (cells.distinct and cells.is_numeric and cells.is_whole):
        return False
    low, high = _range(cells)
    return high - low < MOST_CODES and high <= MOST_CODES


def _range(cells: Cells) -> tuple[float, float]:
    return float(cells.numbers.min()), float(cells.numbers.max())


def _stem(cells: Cells) -> str:
    return _ITEM_NUMBER.sub("", cells.name).casefold()


def _labelled_ends(cells: Cells) -> list[float] | None:
    """The ends that the value labels give, if any. A label beyond a gap is no step."""
    steps = {
        code
        for code, label in cells.value_labels.items()
        if not (is_off_scale(label) or says_no_answer(label))
    }
    ends = []
    for end, outwards in zip(_range(cells), (-1, 1), strict=True):
        beyond = [end + outwards * distance for distance in range(MOST_CODES)]
        if (code := next((code for code in beyond if code in steps), None)) is None:
            return None
        while code + outwards in steps:
            code += outwards
        ends.append(code)
    return ends
