"""The version of a plugin's code, which is part of the key of each run that uses it."""

import hashlib
import sys
import uuid
from pathlib import Path

from partita.core.plugins.files import MODULE_PREFIX
from partita.core.version import __version__

_known: dict[type, str] = {}


def code_version(plugin: type) -> str:
    """A text that changes whenever the plugin's code may have."""
    if plugin not in _known:
        _known[plugin] = _version(plugin)
    return _known[plugin]


def _version(plugin: type) -> str:
    top = plugin.__module__.partition(".")[0]
    if top == "partita":
        return __version__
    if top.startswith(MODULE_PREFIX):
        return top.removeprefix(MODULE_PREFIX)
    file = getattr(sys.modules.get(top), "__file__", None)
    if file is None or not Path(file).is_file() or "<locals>" in plugin.__qualname__:
        # Code typed into a notebook has no source to compare, so its runs are never reused.
        return uuid.uuid4().hex
    # A package's version number does not change while its author edits it; its files do.
    home = Path(file)
    sources = sorted(home.parent.rglob("*.py")) if home.name == "__init__.py" else [home]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:24]
