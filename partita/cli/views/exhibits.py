"""Exhibits in the terminal."""

from collections.abc import Iterable

from rich.text import Text

from partita.cli.terminal import heading, print_table, say, text
from partita.core.exhibits import Best, Exhibit


def print_exhibits(exhibits: Iterable[Exhibit]) -> None:
    for exhibit in exhibits:
        if exhibit.rows or exhibit.notes:
            print_exhibit(exhibit)


def print_exhibit(exhibit: Exhibit) -> None:
    starred = {at for row in exhibit.rows for at, cell in enumerate(row) if isinstance(cell, Best)}

    def shown(at: int, cell: object) -> Text:
        if isinstance(cell, Best):
            return text(f"{cell}*", "bold")
        return text(f"{cell} " if at in starred else cell)

    heading(exhibit.title + " (* marks the best)" * bool(starred))
    if exhibit.rows:
        headers = [shown(*each).plain for each in enumerate(exhibit.headers)]
        rows = [[shown(*each) for each in enumerate(row)] for row in exhibit.rows]
        print_table(headers, rows, exhibit.left, exhibit.keys)
    for line in exhibit.notes:
        say(line)
