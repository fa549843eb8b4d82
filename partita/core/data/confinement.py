"""Confining the reader to one folder, for an interface whose requests name files."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os.path import realpath
from pathlib import Path

from partita.core.errors import InputError

_folder: ContextVar[Path | None] = ContextVar("folder", default=None)


@contextmanager
def confined_to(folder: Path) -> Iterator[None]:
    """Within the block, only files under that folder are read, wherever links lead."""
    token = _folder.set(Path(realpath(folder)))
    try:
        yield
    finally:
        _folder.reset(token)


def is_readable(path: str | Path) -> bool:
    folder = _folder.get()
    return folder is None or ("\0" not in str(path) and Path(realpath(path)).is_relative_to(folder))


def check_readable(path: str | Path) -> None:
    if not is_readable(path):
        raise InputError(
            f"{Path(path).name!r} is outside the folder where partita was started, and is not "
            "read. Upload it, or start partita in a folder that holds it."
        )
