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
from partita.core.plugins.in_memory import Fingerprint, is_in_memory
from partita.core.plugins.source_text import source_text
from partita.core.plugins.sources import Source, sources_among, sources_behind, sources_of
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


def code_version(plugin: type[Plugin]) -> str:
    """A text that changes whenever the plugin's code may have."""
    if plugin not in _known:
        _known[plugin] = _version(*_code(plugin))
    return _known[plugin]


def look_for_edits(plugin: type[Plugin]) -> None:
    """Read the plugin's files again, before an analysis uses it.

    After an edit this process may hold the old code or the new. Its runs then get a version of
    their own, so that they neither reuse a stored result nor are reused.
    """
    identity, sources = _code(plugin)
    if edited := [source.path for source in sources if _is_newer_than_import(source)]:
        log.warning(
            f"{edited[0]} has changed since Python started, which may still run the old code. "
            "No stored result is reused for its plugins until you restart Python."
        )
    _known[plugin] = uuid.uuid4().hex if edited else _version(identity, sources)


def _data_version(path: Path) -> str:
    """A data file's hash. After an edit the plugin may hold old data, so its runs are unshared."""
    status = path.stat()
    digest = _file_digest(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return digest if _first_data.setdefault(path, digest) == digest else digest + _THIS_PROCESS


@lru_cache(maxsize=256)
def _file_digest(path: Path, stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _code(plugin: type[Plugin]) -> tuple[list[str], list[Source]]:
    """What tells the class from others, and the files that it depends on."""
    top = plugin.__module__.partition(".")[0]
    if top == "partita":
        return [], []
    # The class's name too: a package's hook can offer one class or another under the same name.
    if top.startswith(MODULE_PREFIX):
        return [plugin.__qualname__, top], sources_behind(PluginFile.loaded_as(top).source)
    if not is_in_memory(plugin) and (sources := sources_of(top)):
        return [plugin.__qualname__], sources
    found = Fingerprint(plugin)
    files = {top for top in found.modules if top.startswith(MODULE_PREFIX)}
    sources = [
        each for top in sorted(files) for each in sources_behind(PluginFile.loaded_as(top).source)
    ]
    return [found.digest, source_text(plugin)], sources + sources_among(found.modules - files)


def _version(identity: list[str], sources: list[Source]) -> str:
    if not identity:
        return __version__
    parts = [hashlib.sha256(source.content).hexdigest() for source in sources]
    return hashlib.sha256(" ".join([*identity, *parts]).encode()).hexdigest()[:24]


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
