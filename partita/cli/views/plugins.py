"""Plugins in the terminal: the list, a new package, and the verdicts of a check."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from rich.table import Table

from partita.api.catalogue import Entry, setting
from partita.cli.output import print_json
from partita.cli.terminal import console, print_table, say, text
from partita.core.plugins.registry import Problem
from partita.core.wording import counted

if TYPE_CHECKING:
    from partita.api.checking.verdict import Verdict

_MOST_IN_FULL = 6
_STYLES = {"ok": "green", "failed": "bold red", "skipped": "dim"}


def print_entries(entries: Sequence[Entry], problems: Sequence[Problem], *, as_json: bool) -> None:
    if as_json:
        print_json({"plugins": list(map(asdict, entries)), "problems": list(map(str, problems))})
        return
    rows = [
        [each.kind, each.name, " ".join(setting(*p) for p in each.parameters.items()), each.origin]
        for each in entries
    ]
    print_table(["kind", "name", "parameters", "origin"], rows, left=4)
    say()
    say("`partita explain NAME` describes one.")


def print_next_steps(name: str, written: Sequence[Path]) -> None:
    code, home = written[0], shlex.quote(str(written[-1].parent))
    lines = [
        "Wrote a plugin that works as it is:",
        *(f"  {path}" for path in written),
        "",
        f"Put your own method in {code}. Then:",
        f"  pip install -e {home} pytest",
        f"  pytest {home}",
        f"  partita plugins check {name}",
        "",
        f"To use it without installing it, add --plugin {shlex.quote(str(code))} to a command.",
    ]
    for line in lines:
        console().print(text(line), soft_wrap=True)


def print_verdicts(
    verdicts: Sequence["Verdict"], problems: Sequence[Problem], *, as_json: bool
) -> None:
    if as_json:
        documents = [asdict(verdict) | {"passed": verdict.passed} for verdict in verdicts]
        print_json({"plugins": documents, "problems": list(map(str, problems))})
        return
    for verdict in verdicts:
        in_full = len(verdicts) <= _MOST_IN_FULL or not verdict.passed
        say(verdict.headline, "bold" * in_full)
        if in_full:
            _print_clauses(verdict)
    failed = sum(not verdict.passed for verdict in verdicts)
    unloaded = f"; {len(problems)} could not be loaded" * bool(problems)
    say(f"Checked {counted(len(verdicts), 'plugin')}: {failed or 'none'} failed{unloaded}.")


def _print_clauses(verdict: "Verdict") -> None:
    grid = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    grid.add_column(no_wrap=True)
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for each in verdict.clauses:
        grid.add_row(text(each.status, _STYLES[each.status]), each.name, text(each.words))
    console().print(grid)
    say()
