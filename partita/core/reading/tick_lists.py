"""Lists of ticked options, such as 1,3, which look like numbers with a decimal comma."""

import re
from collections.abc import Sequence

from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.reading.raw_columns import Cells

_SAMPLE_SIZE = 200
_TICK_PAIR = re.compile(r"([1-9]),([1-9]|1\d)")
_TICKS = re.compile(r"\d\d?(, ?\d\d?)+")
_TICK_LIST = re.compile(r"\d\d?(, ?\d\d?){2,}|\d\d?(, \d\d?)+")


def are_tick_lists(cells: Cells) -> bool:
    """Whether the cells list ticked options. 1,2,4 is no number, so 2,5 beside it is a list."""
    words = [word.strip() for word in cells.words[:_SAMPLE_SIZE] if "," in word]
    return any(map(_TICK_LIST.fullmatch, words)) and all(map(_TICKS.fullmatch, words))


def refuse_ticked_options(cells: Cells, marked: Sequence[int], separator: str) -> None:
    """Stop where 1,3 may be a decimal or mean that options 1 and 3 were ticked."""
    pairs = [_TICK_PAIR.fullmatch(cells.words[at].strip()) for at in marked]
    seconds = {pair[2] for pair in pairs if pair}
    # Where commas do not separate, decimal commas are usual: 1,5 and 2,5 are then halves.
    alone = {text.strip() for text in cells.texts()[:_SAMPLE_SIZE]}
    doubtful = separator == "," or (seconds != {"5"} and seconds <= alone)
    if doubtful and all(pair and pair[1] != pair[2] for pair in pairs):
        raise InputError(
            f"{cells.words[marked[0]]!r} in {cells.place_of(marked[0])} may be a number with a "
            f"decimal comma or a list of ticked options. Add {option('decimal', ',')} for a "
            f"number, or {option('decimal', '.')} to make each list a category."
        )
