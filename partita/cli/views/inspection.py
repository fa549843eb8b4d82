"""How a file was read."""

from typing import Any

from partita.api.inspection import Inspection
from partita.api.inspection_exhibits import exhibits
from partita.cli.output import print_json
from partita.cli.terminal import bullets, say
from partita.cli.views.exhibits import print_exhibits

_MOST_PATTERNS_IN_JSON = 1000


def show_inspection(inspection: Inspection, *, as_json: bool) -> None:
    if as_json:
        print_json(_document(inspection))
        return
    summary, *decisions = inspection.table.notes
    say(summary)
    if decisions:
        bullets(decisions)
    print_exhibits(exhibits(inspection))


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
