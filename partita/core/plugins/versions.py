"""The version of a plugin's code and data, which is part of the key of each run that uses it.

A package's version number does not change while its author edits it; its files do.
"""

import hashlib
import logging
import sys
import time
import uuid
from functools import lru_cache
from pathlib import Path

from partita.core.errors import InputError
from partita.core.plugins.base import Plugin
from partita.core.plugins.failures import describe_failure
from partita.core.plugins.files import MODULE_PREFIX, PluginFile
from partita.core.plugins.sources import Source, sources_behind, sources_of
from partita.core.version import __version__

log = logging.getLogger("partita")

_BEGAN, _IMPORTED_EARLIER = time.time(), frozenset(sys.modules)
_known: dict[type, str] = {}
_first_read: dict[Path, bytes] = {}
_first_data: dict[Path, str] = {}
_THIS_PROCESS = uuid.uuid4().hex


def plugin_version(plugin: Plugin) -> str:
    """A text that changes whenever the plugin's code or one of its data files may have."""
    code = code_version(type(plugin))
    try:
        given = plugin.data_files()
        paths = [given] if isinstance(given, str | Path) else given
        data = [_data_version(Path(path).expanduser().resolve()) for path in paths]
    except Exception as error:
        raise InputError(
            f"Cannot read the data files of the {plugin.kind} {plugin.name!r}: "
            f"{describe_failure(error)}. Check what its data_files() returns."
        ) from error
    return hashlib.sha256(" ".join([code, *data]).encode()).hexdigest()[:24] if data else code


def code_version(plugin: type) -> str:
    """A text that changes whenever the plugin's code may have."""
    if plugin not in _known:
        _known[plugin] = _version(plugin, _sources(plugin))
    return _known[plugin]


def look_for_edits(plugin: type) -> None:
    """Read the plugin's files again, before an analysis uses it.

    After an edit this process may hold the old code or the new. Its runs then get a version of
    their own, so that they neither reuse a stored result nor are reused.
    """
    sources = _sources(plugin)
    if edited := [source.path for source in sources if _is_newer_than_import(source)]:
        log.warning(
            f"{edited[0]} has changed since Python started, which may still run the old code. "
            "No stored result is reused for its plugins until you restart Python."
        )
    _known[plugin] = uuid.uuid4().hex if edited else _version(plugin, sources)


def _data_version(path: Path) -> str:
    """A data file's hash. After an edit the plugin may hold old data, so its runs are unshared."""
    status = path.stat()
    digest = _file_digest(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return digest if _first_data.setdefault(path, digest) == digest else digest + _THIS_PROCESS


@lru_cache(maxsize=256)
def _file_digest(path: Path, stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _top(plugin: type) -> str:
    return plugin.__module__.partition(".")[0]


def _sources(plugin: type) -> list[Source]:
    top = _top(plugin)
    if top.startswith(MODULE_PREFIX):
        return sources_behind(PluginFile.loaded_as(top).source)
    return [] if top == "partita" else sources_of(top)


def _version(plugin: type, sources: list[Source]) -> str:
    top = _top(plugin)
    if top == "partita":
        return __version__
    parts = [hashlib.sha256(source.content).hexdigest() for source in sources]
    if top.startswith(MODULE_PREFIX):
        parts.append(top)
    elif not sources or "<locals>" in plugin.__qualname__:
        # Code typed into a notebook has no source to compare, so its runs are never reused.
        return uuid.uuid4().hex
    # The class's name too: a package's hook can offer one class or another under the same name.
    return hashlib.sha256(" ".join([plugin.__qualname__, *parts]).encode()).hexdigest()[:24]


def _is_newer_than_import(source: Source) -> bool:
    if source.top not in sys.modules:
        return False
    if _first_read.setdefault(source.path, source.content) != source.content:
        return True
    earliest_import = _BEGAN
    if source.top in _IMPORTED_EARLIER:
        import psutil

        earliest_import = psutil.Process().create_time()
    return earliest_import < source.path.stat().st_mtime <= time.time()
