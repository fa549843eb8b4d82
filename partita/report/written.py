"""The record of the files that partita wrote for this user: hashes of each path and content.

It is apart from the store, since files are also written with no store or with another one.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path


def remember(target: Path, content: Path) -> None:
    with suppress(OSError):  # Without a record, the file is safe: it counts as the user's.
        entry = _entry(target)
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        entry.write_bytes(_digest(content))


def is_own(target: Path) -> bool:
    """Whether the file is still just as partita wrote it there."""
    try:
        return _entry(target).read_bytes() == _digest(target)
    except OSError:
        return False


def _entry(target: Path) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.normcase(target))).hexdigest()
    return user_state_path("partita", appauthor=False) / "written" / name


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
