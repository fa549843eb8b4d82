"""The files of code that a plugin's results depend on."""

import ast
import site
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import all_suffixes
from importlib.util import cache_from_source, find_spec
from pathlib import Path
from typing import NamedTuple

_LIBRARIES = (*site.getsitepackages(), site.getusersitepackages())
_NOT_THE_AUTHORS = sys.stdlib_module_names | {"partita", "__main__", ""}


class Source(NamedTuple):
    top: str
    """The top-level module or package that the file belongs to."""
    path: Path
    content: bytes


def sources_of(top: str) -> list[Source]:
    """A module's or package's files, and those of the author's other modules that they import."""
    return _gather([top], own=top)


def sources_behind(code: bytes) -> list[Source]:
    """The files of the author's own modules that this code imports."""
    return _gather(_imports(code))


def sources_among(tops: Iterable[str]) -> list[Source]:
    """The files of those of the modules that are the author's own, and of what they import."""
    return _gather(set(tops) - _NOT_THE_AUTHORS)


def drop_stale_bytecode(sources: Iterable[Source]) -> None:
    """Delete cached bytecode, which misses an edit of the same size within one second."""
    for source in sources:
        with suppress(OSError):  # there is none, or the folder is read-only
            cached = Path(cache_from_source(source.path))
            if cached.stat().st_mtime_ns < source.path.stat().st_mtime_ns:
                cached.unlink()


def _gather(tops: Iterable[str], own: str = "") -> list[Source]:
    found: dict[str, list[Source]] = {}
    waiting = list(tops)
    while waiting:
        if (top := waiting.pop()) not in found:
            places = [p for p in _places(top) if top == own or not _is_in_a_library(p)]
            found[top] = [Source(top, path, path.read_bytes()) for path in _code_in(places)]
            waiting += [name for source in found[top] for name in _imports(source.content)]
    return [source for top in sorted(found) for source in found[top]]


def _places(top: str) -> list[Path]:
    """A package's folders or a module's file, found without importing it."""
    if top in sys.modules:
        names = vars(sys.modules[top])
        folders, file = names.get("__path__"), names.get("__file__")
    elif spec := find_spec(top):
        folders, file = spec.submodule_search_locations, spec.origin
    else:
        return []
    return [Path(place) for place in folders or [file] if place]


def _is_in_a_library(place: Path) -> bool:
    return any(place.is_relative_to(folder) for folder in _LIBRARIES)


def _code_in(places: Iterable[Path]) -> list[Path]:
    suffixes = tuple(suffix for suffix in all_suffixes() if suffix != ".pyc")
    paths = [path for place in places for path in [place, *sorted(place.rglob("*"))]]
    return [path for path in paths if path.name.endswith(suffixes) and path.is_file()]


@lru_cache(maxsize=1024)
def _imports(code: bytes) -> frozenset[str]:
    """The top-level names that the code imports anywhere, inside functions too."""
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError):  # a compiled module, or a draft that nothing imports
        return frozenset()
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [str(n.module) for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
    tops = frozenset(name.partition(".")[0] for name in names)
    return tops - _NOT_THE_AUTHORS
