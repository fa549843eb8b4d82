"""The decisions made in reading, one line for each kind."""

from collections import Counter
from collections.abc import Sequence

from partita.core.data.table import Column, Weighting
from partita.core.messages import spelled
from partita.core.numerics.arrays import Floats
from partita.core.wording import counted, listed


class Notes:
    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {}

    def add(self, line: str) -> None:
        self._subjects.setdefault(line, {})

    def about(self, name: str, line: str) -> None:
        """Add a line about a column. Its `{}` becomes the list of all such columns."""
        self._subjects.setdefault(line, {})[name] = None

    def lines(self) -> list[str]:
        return [
            spelled(listed(names).join(line.rsplit("{}", 1)) if names else line)
            for line, names in self._subjects.items()
        ]


def summary_line(
    columns: Sequence[Column], weights: Floats, weighting: Weighting, gaps: int
) -> str:
    """The first line of the notes: rows, columns by kind, and the share of missing answers."""
    sorts = Counter(column.kind for column in columns)
    described = ", ".join(f"{count:,} {kind}" for kind, count in sorts.most_common())
    rows = counted(len(weights), "row")
    if weighting == "frequency":
        rows += f" (n = {weights.sum():,.0f})"
    elif weighting == "survey":
        rows += " with sampling weights"
    share = gaps / (len(weights) * len(columns))
    missing = "no answer is" if not gaps else f"{max(share, 0.001):.1%} of answers are"
    return f"Read {rows} and {counted(len(columns), 'column')} ({described}); {missing} missing."
