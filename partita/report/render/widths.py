"""A table too wide for its room goes on in further parts, each with the columns that name a row."""

from collections.abc import Sequence

from partita.report.document import Table

GAP = 2
"""Letters between two columns."""


def parts(table: Table, widths: Sequence[int], room: int) -> list[list[int]]:
    """The columns of each part, by position. Widths and room are in letters."""
    are_words = [column.is_words for column in table.columns]
    keys = max([*are_words, False].index(False), table.keys)
    leading = list(range(min(keys, len(widths))))
    found = [leading.copy()]
    for at in range(len(leading), len(widths)):
        needed = sum(widths[each] + GAP for each in found[-1]) + widths[at]
        if needed > room and found[-1] != leading:
            found.append(leading.copy())
        found[-1].append(at)
    return found
