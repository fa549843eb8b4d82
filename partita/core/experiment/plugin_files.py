"""Checking that a stored run's plugins are loaded. No file is run because a store names it."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.plugins.files import PluginFile
from partita.core.plugins.registry import Registry
from partita.core.wording import listed


def loaded_plugin_files(settings: Mapping[str, Any]) -> list[PluginFile]:
    """Those of an experiment's files that the user has had this process load already."""
    found = map(PluginFile.loaded_with, settings.get("plugin_sha256", {}).values())
    return [file for file in found if file]


def require_plugins(
    used: Iterable[Mapping[str, Any]], registry: Registry, settings: Iterable[Mapping[str, Any]]
) -> None:
    """Say which files to name, from the experiments' `settings`, if a plugin is not on offer."""
    absent = {
        (each["kind"], each["name"])
        for each in used
        if each["name"] not in registry.of_kind(each["kind"])
    }
    if not absent:
        return
    named = {file.path for file in registry.files}
    paths = sorted({path for each in settings for path in each.get("plugin", ())} - named)
    fix = f"Install its package, or name its file with {option('plugin')}."
    if paths := sorted({path for _, name in absent for path in _likely(paths, name)}):
        fix = (
            "A plugin file is run only when you name it. If you trust the code, add "
            f"{option('plugin', paths)}."
        )
    needed = listed([f"the {kind} {name!r}" for kind, name in sorted(absent)])
    raise InputError(f"This needs {needed}. {fix}")


def _likely(paths: list[str], name: str) -> list[str]:
    """The files that hold a plugin's name in quotes; all, if none does."""
    quoted = re.compile(f"[\"']{re.escape(name)}[\"']".encode())
    found = []
    for path in paths:
        with suppress(OSError):  # It may be in a colleague's folder.
            if Path(path).is_file() and quoted.search(Path(path).read_bytes()):
                found.append(path)
    return found or paths
