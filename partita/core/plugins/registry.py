"""Finding plugins: through the entry-point group `partita`, and in files."""

import logging
from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import TypeVar, cast

import pluggy

from partita.core.errors import unknown_name
from partita.core.plugins import hooks
from partita.core.plugins.base import Plugin
from partita.core.plugins.files import PluginFile
from partita.core.plugins.versions import code_version

P = TypeVar("P", bound=Plugin)
log = logging.getLogger("partita")


class Registry:
    """The plugins on offer. One that is broken is named in `problems`; the rest work."""

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self.files = tuple(PluginFile.read(path) for path in files)
        self.problems: list[str] = []
        self.origins: dict[type[Plugin], str] = {}
        self._by_kind: dict[str, dict[str, type[Plugin]]] = {}
        self._manager = pluggy.PluginManager("partita")
        self._manager.add_hookspecs(hooks)
        for origin, entry in _installed().items():
            self._register(origin, entry.load)
        for file in dict.fromkeys(self.files):
            self._register(file.path, file.load)

    def offered(self, base: type[P]) -> dict[str, type[P]]:
        """The plugin classes of `base`'s kind, by name."""
        return cast(dict[str, type[P]], self.of_kind(base.kind))

    def find(self, base: type[P], name: str) -> type[P]:
        return cast(type[P], self.named(base.kind, name))

    def named(self, kind: str, name: str) -> type[Plugin]:
        offered = self.of_kind(kind)
        if name not in offered:
            raise unknown_name(kind, name, offered)
        return offered[name]

    def of_kind(self, kind: str) -> dict[str, type[Plugin]]:
        # Hooks are called by kind and on demand: an analysis imports only the kinds that it uses.
        if kind not in self._by_kind:
            taken: dict[str, type[Plugin]] = {}
            for hook in getattr(self._manager.hook, hooks.HOOK_OF_KIND[kind]).get_hookimpls():
                try:
                    for plugin in hook.function():
                        self._admit(kind, plugin, hook.plugin_name, taken)
                except Exception as error:
                    self._report(hook.plugin_name, f"its hook failed with {error!r}")
            self._by_kind[kind] = taken
        return self._by_kind[kind]

    def _register(self, origin: str, load: Callable[[], object]) -> None:
        try:
            module = load()
            if not self._manager.is_registered(module):
                self._manager.register(module, origin)
        except Exception as error:
            self._report(origin, f"loading it failed with {error!r}")
            return
        for hook in self._manager.get_hookcallers(module) or ():
            if not hook.has_spec():
                valid = hooks.HOOK_OF_KIND.values()
                self._report(origin, str(unknown_name("hook", hook.name, valid)).rstrip("."))

    def _admit(
        self, kind: str, plugin: object, origin: str, taken: dict[str, type[Plugin]]
    ) -> None:
        if not (isinstance(plugin, type) and issubclass(plugin, Plugin) and plugin.kind == kind):
            self._report(origin, f"{plugin!r} is not a {kind} class")
        elif not isinstance(getattr(plugin, "name", None), str) or "name" in plugin.fields():
            self._report(origin, f'{plugin.__name__} needs a line name = "…", with no annotation')
        elif plugin.name in taken:
            owner = self.origins[taken[plugin.name]]
            self._report(origin, f"the {kind} name {plugin.name!r} is taken by {owner}; rename it")
        else:
            taken[plugin.name] = plugin
            self.origins[plugin] = origin
            code_version(plugin)  # now, while the files still are the code that was imported

    def _report(self, origin: str, problem: str) -> None:
        self.problems.append(f"Plugin {origin} is not used: {problem}.")
        log.warning(self.problems[-1])


@cache
def _installed() -> dict[str, EntryPoint]:
    """Built-ins first, so that no outside plugin can take one of their names."""
    found = entry_points(group="partita")
    ordered = sorted(found, key=lambda entry: (not entry.value.startswith("partita."), entry.name))
    return {f"{entry.dist.name if entry.dist else ''} ({entry.name})": entry for entry in ordered}


@cache
def installed_plugins() -> Registry:
    """The registry without any plugin file, which need not be built again for each fit."""
    return Registry()
