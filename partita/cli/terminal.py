"""Printing in one style. Users' text is never read as markup or as control codes."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_VISIBLE = {code: " " if chr(code).isspace() else "�" for code in (*range(32), *range(127, 160))}


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def text(content: object, style: str = "") -> Text:
    """One line of anything, shown as typed."""
    return Text(str(content).translate(_VISIBLE), style=style)


def say(content: object = "", style: str = "") -> None:
    console().print(text(content, style))


def note(content: object) -> None:
    """A remark on stderr, which leaves stdout to the results."""
    console(stderr=True).print(text(content), soft_wrap=True)


def heading(content: object) -> None:
    say()
    say(content, "bold")


def bullets(lines: Iterable[object]) -> None:
    grid = Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(overflow="fold")
    for line in lines:
        grid.add_row("-", text(line))
    console().print(grid)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], left: int = 0) -> None:
    """The first `left` columns hold words and may fold; the others hold numbers and never do."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    cells = [[cell if isinstance(cell, Text) else text(cell) for cell in row] for row in rows]
    for position, header in enumerate(headers):
        if position < left:
            table.add_column(text(header), overflow="fold")
        else:
            width = max(cell.cell_len for cell in [text(header), *(r[position] for r in cells)])
            table.add_column(text(header), justify="right", no_wrap=True, min_width=width)
    for row in cells:
        table.add_row(*row)
    console().print(table, crop=False)
