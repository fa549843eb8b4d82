"""Folders in which partita names the files, and which so must hold none of the user's."""

import os
from pathlib import Path

from partita.core.errors import InputError
from partita.core.messages import option


def claim_folder(folder: Path) -> None:
    """Create it, or make sure that it is empty and can be written in."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        fault = "it holds files already" if any(folder.iterdir()) else ""
        if not fault and not os.access(folder, os.W_OK):
            fault = "it is read-only"
    except OSError as error:
        fault = str(error.strerror).lower()
    if fault:
        raise InputError(
            f"Cannot use the folder {str(folder)!r}: {fault}. Name a new one with "
            f"{option('folder')}."
        )
