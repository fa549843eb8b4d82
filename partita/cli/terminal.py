"""Printing in one style. Users' text is never read as markup or as control codes."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_GAP = 2
_LEAST_FOLDED = 10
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


def hanging(lead: Text, content: object, style: str = "") -> None:
    """A paragraph after `lead`, with its further lines indented to match."""
    screen, indent = console(), len(lead)
    for line in text(content, style).wrap(screen, screen.width - indent, overflow="fold"):
        line.rstrip()
        screen.print(lead + line, soft_wrap=True)
        lead = Text(" " * indent, style=lead.style)


def bullets(lines: Iterable[object]) -> None:
    for line in lines:
        hanging(text("- "), line)


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], left: int = 0, keys: int = 1
) -> None:
    """The first `left` columns hold words and may fold; the others hold numbers and never do.

    Numbers that do not fit go on in a further table, after the words and the first `keys` columns.
    """
    cells = [[cell if isinstance(cell, Text) else text(cell) for cell in row] for row in rows]
    widths = [
        max(cell.cell_len for cell in [text(header), *(row[at] for row in cells)])
        for at, header in enumerate(headers)
    ]
    least = [min(width, _LEAST_FOLDED) if at < left else width for at, width in enumerate(widths)]
    for part, shown in enumerate(_parts(least, max(left, keys), console().width)):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
        for at in shown:
            header = text(headers[at])
            if at < left:
                table.add_column(header, overflow="fold")
            else:
                table.add_column(header, justify="right", no_wrap=True, min_width=widths[at])
        for row in cells:
            table.add_row(*(row[at] for at in shown))
        if part:
            say()
        console().print(table, crop=False)


def _parts(widths: Sequence[int], keys: int, room: int) -> list[list[int]]:
    """The columns of each table, by position."""
    leading = list(range(min(keys, len(widths))))
    parts = [leading.copy()]
    for at in range(len(leading), len(widths)):
        needed = sum(widths[each] + _GAP for each in parts[-1]) + widths[at]
        if needed > room and parts[-1] != leading:
            parts.append(leading.copy())
        parts[-1].append(at)
    return parts
