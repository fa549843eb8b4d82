"""Where pages and plots may be written. It is light, so that it can be asked before long work."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from partita.core.errors import InputError, unknown_name
from partita.core.experiment import grid
from partita.report.overwriting import PathLike, check_target

FORMATS = ("png", "svg", "pdf")


def check_page(path: PathLike, inputs: Iterable[object] = (), *, force: bool = False) -> None:
    """The ending also keeps a slip of the hand from replacing a data file with a page."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"A report is a web page, so its name ends in .html; {str(path)!r} does not. For a "
            "PDF, print the page from a browser."
        )
    check_target(path, inputs, force=force)


def check_folder(folder: PathLike, formats: str | Sequence[str] | None) -> list[str]:
    """The formats as a list. The folder need not exist yet."""
    chosen = [name.lower().lstrip(".") for name in grid.names(formats)] or ["png"]
    for name in chosen:
        if name not in FORMATS:
            raise unknown_name("plot format", name, FORMATS)
    place = Path(folder).expanduser().absolute()
    nearest = next(each for each in (place, *place.parents) if os.path.lexists(each))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        fault = "read-only" if nearest.is_dir() else "a file, not a folder"
        raise InputError(
            f"Cannot save plots in {str(folder)!r}: {str(nearest)!r} is {fault}. Choose another."
        )
    return chosen
