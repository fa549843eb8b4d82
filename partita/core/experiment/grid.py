"""From options to grids: lists, ranges and the product of plugins' parameters."""

import math
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import product
from typing import Any, TypeVar

from partita.core.errors import InputError, unknown_name
from partita.core.messages import option
from partita.core.parsing import NUMBER, list_items, refuse_too_many, scalar
from partita.core.plugins.base import Plugin, Scalar
from partita.core.plugins.hooks import HOOK_OF_KIND

P = TypeVar("P", bound=Plugin)


def values(given: object, name: str) -> list[Scalar]:
    """0.5, "0.5,1", [0.5, 1] or the inclusive range "0:1:0.1", which is exact in decimals."""
    found: list[Scalar] = []
    for part in list_items(given):
        if not isinstance(part, str):
            found.append(part)
        elif ":" in part:
            found += _decimal_range(part, name)
        else:
            found.append(scalar(part))
        refuse_too_many(len(found))
    if not found or not all(map(_is_scalar, found)):
        raise InputError(f"Give {name!r} values such as 0.5, 0.5,1 or 0:1:0.1, not {given!r}.")
    return list(dict.fromkeys(found))


def check_parameter_names(plugins: Iterable[type[Plugin]], settings: Mapping[str, object]) -> None:
    """Refuse a name in `settings` that none of the plugins has."""
    known = {name: None for plugin in plugins for name in plugin.fields()}
    known |= dict.fromkeys(name for name in settings if _holds_instances(name))
    for name in settings:
        if name not in known:
            unknown = unknown_name("parameter of the chosen plugins named", str(name), known)
            raise InputError(f"{unknown} `partita plugins list` shows each plugin's parameters.")


def instances_key(plugin: type[Plugin]) -> str:
    """The name in `settings` of the parameters of the plugin's instances, as a list of dicts."""
    return f"{plugin.kind}:{plugin.name}"


def _holds_instances(name: object) -> bool:
    return str(name).partition(":")[0] in HOOK_OF_KIND and ":" in str(name)


def variants(plugins: Iterable[type[P]], settings: Mapping[str, object]) -> list[P]:
    """Each plugin at every combination of the `settings` that are its parameters."""
    found: list[P] = []
    for plugin in plugins:
        axes = {name: values(settings[name], name) for name in plugin.fields() if name in settings}
        points = [dict(zip(axes, point, strict=True)) for point in crossed(*axes.values())]
        instances: Any = settings.get(instances_key(plugin), [{}])
        try:
            found += [plugin(**own | point) for own in instances for point in points]
        except TypeError as error:
            raise InputError(
                f"The {plugin.kind} {plugin.name!r} lacks a value: {error}. Use "
                f"{option('set', NAME='VALUE')}."
            ) from error
    return found


def crossed(*axes: Sequence[Any]) -> list[tuple[Any, ...]]:
    """The product of the axes, unless it is too large to run."""
    refuse_too_many(math.prod(len(axis) for axis in axes))
    return list(product(*axes))


def _is_scalar(value: object) -> bool:
    return isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 10**100)


def _decimal_range(text: str, name: str) -> list[Scalar]:
    ends = [end.strip() for end in text.split(":")]
    if len(ends) != 3 or not all(NUMBER.fullmatch(end) for end in ends):
        raise InputError(f"Write the range {text!r} of {name!r} as FIRST:LAST:STEP, like 0:1:0.1.")
    first, last, step = map(Decimal, ends)
    if step == 0 or (last - first) / step < 0:
        raise InputError(f"The step of {name}={text} never leads from {first} to {last}.")
    length = int((last - first) / step) + 1
    refuse_too_many(length)
    return [float(first + step * position) for position in range(length)]
