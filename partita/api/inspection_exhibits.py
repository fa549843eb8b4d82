"""The tables that describe how a file was read, for the terminal and for notebooks."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from partita.core.data.description import MissingPattern
from partita.core.exhibits import Exhibit
from partita.core.wording import counted, listed, number

if TYPE_CHECKING:
    from partita.api.inspection import Inspection

_MOST_COLUMNS = 300
_MOST_ANSWERS = 12
_MOST_PATTERNS = 10


def exhibits(inspection: "Inspection") -> Iterator[Exhibit]:
    yield _columns(inspection)
    shown = inspection.described[:_MOST_COLUMNS]
    worded = [[c["name"], c["label"]] for c in shown if c["label"] not in ("", c["name"])]
    yield Exhibit("Wording", ["column", "label"], worded, left=2)
    if any(pattern.columns for pattern in inspection.patterns):
        yield _missingness(inspection.patterns)


def _columns(inspection: "Inspection") -> Exhibit:
    columns, group = inspection.described, inspection.group
    rows = [
        [each["name"], each["type"], _answers(each), _share(each["missing"])]
        + ([number(each["icc"], 3)] if group else [])
        for each in columns[:_MOST_COLUMNS]
    ]
    notes = []
    if more := len(columns) - len(rows):
        notes.append(f"… and {more:,} more. --columns picks some; --json gives all.")
    if group:
        notes.append(
            f"ICC is the share of a column's variance that lies between the {inspection.groups:,} "
            f"groups of {group.name}. Near 0, rows of one group are no more alike than others."
        )
    headers = ["column", "type", "answers", "missing"] + ["ICC"] * bool(group)
    return Exhibit("Columns", headers, rows, left=3, notes=notes)


def _missingness(patterns: Sequence[MissingPattern]) -> Exhibit:
    shown, rest = patterns[:_MOST_PATTERNS], patterns[_MOST_PATTERNS:]
    lines = [(listed(pattern.columns) or "nothing", pattern.n) for pattern in shown]
    if rest:
        lines.append((counted(len(rest), "rarer pattern"), sum(pattern.n for pattern in rest)))
    total = sum(n for _, n in lines)
    rows = [[name, f"{n:,.0f}", _share(n / total)] for name, n in lines]
    title = f"Missingness: {counted(len(patterns), 'pattern')}"
    return Exhibit(title, ["unanswered", "n", "share"], rows, left=1)


def _answers(column: Mapping[str, Any]) -> str:
    if "min" in column:
        return f"{column['min']:.6g} to {column['max']:.6g}, mean {column['mean']:.4g}"
    labels, counts = column.get("categories", []), column.get("counts", [])
    answers = [
        f"{_named(label, score)} ({count:,.0f})"
        for label, score, count in zip_longest(labels, column.get("scores", []), counts)
    ]
    if len(answers) > _MOST_ANSWERS + 1:
        answers[_MOST_ANSWERS:] = [f"{len(answers) - _MOST_ANSWERS} more"]
    return ", ".join(answers)


def _named(label: str, score: float | None) -> str:
    short = label if len(label) <= 40 else shorten(label, 40, placeholder="…")
    return short if score is None or label == f"{score:.15g}" else f"{score:g}={short}"


def _share(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"
