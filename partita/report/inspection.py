"""The document and the JSON of `partita inspect`: how a file was read."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from textwrap import shorten
from typing import Any

from partita.core.data.description import MissingPattern
from partita.core.data.inspection import TableDescription
from partita.core.messages import option
from partita.core.wording import counted, listed
from partita.report.document import Column, Document, Table
from partita.report.formats import count

_MOST_COLUMNS = 300
_MOST_ANSWERS = 12
_HIGH_ICC = 0.05
_MOST_PATTERNS, _MOST_PATTERNS_IN_JSON = 10, 1000


def document(found: TableDescription) -> Document:
    shown = found.described[:_MOST_COLUMNS]
    worded = [[c["name"], c["label"]] for c in shown if c["label"] not in ("", c["name"])]
    tables = [_columns(found), Table("Wording", [Column("column"), Column("label")], worded)]
    if any(pattern.columns for pattern in found.patterns):
        tables.append(_missingness(found.patterns))
    summary, *decisions = found.table.notes
    return Document(summary, decisions, tables)


def as_json(found: TableDescription) -> dict[str, Any]:
    table, group, patterns = found.table, found.group, found.patterns
    return {
        "n": table.n,
        "rows": table.rows,
        "notes": table.notes,
        "columns": found.described,
        "n_missing_patterns": len(patterns),
        "missing_patterns": [vars(pattern) for pattern in patterns[:_MOST_PATTERNS_IN_JSON]],
        "group": group and {"name": group.name, "groups": found.groups},
    }


def _columns(found: TableDescription) -> Table:
    rows = [each | {"answers": answers_text(each)} for each in found.described[:_MOST_COLUMNS]]
    columns = {"name": Column("column"), "type": Column("type"), "answers": Column("answers")}
    columns["missing"] = Column("missing", _share)
    notes = []
    if more := len(found.described) - len(rows):
        notes.append(
            f"… and {more:,} more. {option('columns')} picks some; the JSON and `columns` have all."
        )
    if group := found.group:
        columns["icc"] = Column("ICC", 3)
        notes.append(
            f"ICC is the share of a column's variance that lies between the {found.groups:,} "
            f"groups of {group.name}. Near 0, rows of one group are no more alike than others."
        )
        if any((each.get("icc") or 0) >= _HIGH_ICC for each in found.described):
            notes.append(
                f"Some ICCs reach {_HIGH_ICC}, so rows are not independent. In `partita classes`, "
                f"{option('group', group.name)} allows for that, and "
                f"{option('group_classes', '1-4')} beside it looks for classes of groups."
            )
    return Table.of_records("Columns", columns, rows, notes=notes)


def _missingness(patterns: Sequence[MissingPattern]) -> Table:
    shown, rest = patterns[:_MOST_PATTERNS], patterns[_MOST_PATTERNS:]
    lines = [(listed(pattern.columns) or "nothing", pattern.n) for pattern in shown]
    if rest:
        lines.append((counted(len(rest), "rarer pattern"), sum(pattern.n for pattern in rest)))
    total = sum(n for _, n in lines)
    return Table(
        f"Missingness: {counted(len(patterns), 'pattern')}",
        [Column("unanswered"), Column("n", count), Column("share", _share)],
        [[name, n, n / total] for name, n in lines],
    )


def answers_text(column: Mapping[str, Any]) -> str:
    if "min" in column:
        return f"{column['min']:.6g} to {column['max']:.6g}, mean {column['mean']:.4g}"
    labels, counts = column.get("categories", []), column.get("counts", [])
    answers = [
        f"{_named(label, score)} ({count(n)})"
        for label, score, n in zip_longest(labels, column.get("scores", []), counts)
    ]
    if len(answers) > _MOST_ANSWERS + 1:
        answers[_MOST_ANSWERS:] = [f"{len(answers) - _MOST_ANSWERS} more"]
    return ", ".join(answers)


def _named(label: str, score: float | None) -> str:
    short = label if len(label) <= 40 else shorten(label, 40, placeholder="…")
    return short if score is None or label == f"{score:.15g}" else f"{score:g}={short}"


def _share(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"
