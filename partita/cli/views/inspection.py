"""How a file was read."""

from collections.abc import Mapping
from itertools import zip_longest
from textwrap import shorten
from typing import Any

from partita.api.inspection import Inspection
from partita.cli.output import print_json
from partita.cli.terminal import bullets, heading, print_table, say
from partita.core.wording import counted, listed, number

_MOST_COLUMNS = 300
_MOST_ANSWERS = 12
_MOST_PATTERNS = 10
_MOST_PATTERNS_IN_JSON = 1000


def show_inspection(inspection: Inspection, *, as_json: bool) -> None:
    if as_json:
        print_json(_document(inspection))
        return
    summary, *decisions = inspection.table.notes
    say(summary)
    if decisions:
        bullets(decisions)
    _print_columns(inspection)
    _print_patterns(inspection)


def _document(inspection: Inspection) -> dict[str, Any]:
    table, group, patterns = inspection.table, inspection.group, inspection.patterns
    return {
        "n": table.n,
        "rows": table.rows,
        "notes": table.notes,
        "columns": inspection.described,
        "n_missing_patterns": len(patterns),
        "missing_patterns": [vars(pattern) for pattern in patterns[:_MOST_PATTERNS_IN_JSON]],
        "group": group and {"name": group.name, "groups": inspection.groups},
    }


def _print_columns(inspection: Inspection) -> None:
    columns, group = inspection.described, inspection.group
    heading("Columns")
    rows = [
        [each["name"], each["type"], _answers(each), _share(each["missing"])]
        + ([number(each["icc"], 3)] if group else [])
        for each in columns[:_MOST_COLUMNS]
    ]
    print_table(["column", "type", "answers", "missing"] + ["ICC"] * bool(group), rows, left=3)
    if len(columns) > len(rows):
        say(f"… and {len(columns) - len(rows):,} more. --columns picks some; --json gives all.")
    if group:
        say()
        say(
            f"ICC is the share of a column's variance that lies between the {inspection.groups:,} "
            f"groups of {group.name}. Near 0, rows of one group are no more alike than others."
        )
    worded = [each for each in columns[:_MOST_COLUMNS] if each["label"] not in ("", each["name"])]
    if worded:
        heading("Wording")
        print_table(["column", "label"], [[each["name"], each["label"]] for each in worded], left=2)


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


def _print_patterns(inspection: Inspection) -> None:
    patterns, total = inspection.patterns, inspection.table.weights.sum()
    if not any(pattern.columns for pattern in patterns):
        return
    heading(f"Missingness: {counted(len(patterns), 'pattern')}")
    shown, rest = patterns[:_MOST_PATTERNS], patterns[_MOST_PATTERNS:]
    lines = [(listed(pattern.columns) or "nothing", pattern.n) for pattern in shown]
    if rest:
        lines.append((counted(len(rest), "rarer pattern"), sum(pattern.n for pattern in rest)))
    rows = [[name, f"{n:,.0f}", _share(n / total)] for name, n in lines]
    print_table(["unanswered", "n", "share"], rows, left=1)


def _share(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"
