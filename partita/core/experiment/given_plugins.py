"""Options whose plugins are objects, as options that name them."""

from collections.abc import Iterable, Mapping
from typing import Any

from partita.core.errors import InputError
from partita.core.experiment.grid import instances_key
from partita.core.messages import option
from partita.core.options.kinds import Kind, Parameters
from partita.core.parsing import list_items
from partita.core.plugins.base import Plugin
from partita.core.plugins.given import plugin_class
from partita.core.plugins.registry import installed_plugins


def with_names(
    options: Mapping[str, Any], kinds: Mapping[str, Kind]
) -> tuple[dict[str, Any], tuple[type[Plugin], ...]]:
    """The options as plain values, and the classes. An instance's parameters go into `set`."""
    plain = dict(options)
    classes: dict[Any, type[Plugin]] = {}
    instances: dict[str, list[dict[str, Any]]] = {}
    for name, value in options.items():
        kind = getattr(kinds.get(name), "plugins", "")
        if not (kind and any(map(_is_object, items := list_items(value)))):
            continue
        for at, item in enumerate(items):
            if _is_object(item):
                if (kind, id(item)) not in classes:
                    taken = _names(kind, classes.values())
                    classes[kind, id(item)] = plugin_class(kind, item, taken)
                plugin = classes[kind, id(item)]
                own = item.parameters() if isinstance(item, Plugin) else {}
                instances.setdefault(instances_key(plugin), []).append(own)
                items[at] = plugin.name
        if len(items) > 1 and not kinds[name].is_repeatable:
            raise InputError(f"{option(name)} takes one {kind}.")
        plain[name] = items if kinds[name].is_repeatable else items[0]
    if instances := {key: each for key, each in instances.items() if any(each)}:
        plain["set"] = Parameters().parse("set", options.get("set") or {}) | instances
    return plain, tuple(dict.fromkeys(classes.values()))


def _is_object(value: object) -> bool:
    return callable(value) or isinstance(value, Plugin)


def _names(kind: str, given: Iterable[type[Plugin]]) -> list[str]:
    return [*installed_plugins().of_kind(kind), *(p.name for p in given if p.kind == kind)]
