"""Plugins that are given as Python objects: a class, an instance or a plain function."""

import dataclasses
import inspect
import re
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from partita.core.errors import InputError
from partita.core.plugins.admission import BASE_OF_KIND, OWN_PARAMETERS, class_problem, name_problem
from partita.core.plugins.base import Plugin
from partita.core.plugins.in_memory import Fingerprint

# The method that a function stands for, by the number of its arguments or its only one's name.
_METHODS: dict[str, dict[int | str, str]] = {
    "coefficient": {2: "pair", "table": "matrix"},
    "criterion": {6: "update", 3: "coefficients"},
    "index": {2: "of_partition", "fit": "of_fit", "tree": "of_tree"},
}
_SIGNATURES = {
    "coefficient": "(x, y) or (table)",
    "criterion": "(ac, bc, ab, a, b, c) or (a, b, c)",
    "index": "(table, labels), (fit) or (tree)",
}
_made: dict[tuple[str, int, str], type[Plugin]] = {}


def plugin_class(kind: str, given: Any, taken: Collection[str] = ()) -> type[Plugin]:
    """The checked class of an object. A function gets a name that is not `taken`."""
    if isinstance(given, type | Plugin):
        found = given if isinstance(given, type) else type(given)
    else:
        name = _name(kind, given, taken)
        if (key := (kind, id(given), name)) not in _made:
            _made[key] = _class_of_function(kind, given, name)
        found = _made[key]
    if fault := class_problem(kind, found):
        raise InputError(f"That cannot be used as a {kind}: {fault}.")
    return found


def function_of(plugin: type) -> Any:
    """The function from which the class was made, or None."""
    return getattr(vars(plugin).get("_function"), "__func__", None)


def _name(kind: str, function: Any, taken: Collection[str]) -> str:
    inner = function.func if isinstance(function, partial) else function
    name = re.sub(r"\W", "", getattr(inner, "__name__", type(inner).__name__)).strip("_")
    name = name if name[:1].isalpha() else f"function{name}"
    if name in taken or name_problem(kind, name):
        name = f"own_{name}"
    if name == "lambda" or name in taken or inner is not function:
        return f"{name}_{Fingerprint(function).digest[:6]}"
    return name


def _class_of_function(kind: str, function: Callable[..., Any], name: str) -> type[Plugin]:
    """Keywords with a number for their default become its parameters."""
    if kind not in _METHODS:
        raise InputError(f"A {kind} is a subclass of partita.{BASE_OF_KIND[kind]}, not a function.")
    try:
        arguments = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        arguments = []
    needed = [a.name for a in arguments if a.default is a.empty and a.kind < a.VAR_POSITIONAL]
    method = _METHODS[kind].get(needed[0] if len(needed) == 1 else len(needed))
    if method is None:
        raise InputError(
            f"As a {kind}, a function takes {_SIGNATURES[kind]}, but {name} takes "
            f"({', '.join(needed)}). Give its further arguments defaults."
        )
    base = next(each for each in Plugin.__subclasses__() if each.kind == kind)
    fields = [
        (each.name, "object", each.default)
        for each in arguments
        if type(each.default) in (int, float, bool) and each.kind != each.POSITIONAL_ONLY
        if each.name not in OWN_PARAMETERS and not hasattr(base, each.name)
    ]

    def call(self: Any, *given: Any) -> Any:
        return self._function(*given, **self.parameters())

    body = {"name": name, "__doc__": function.__doc__, "_function": staticmethod(function)}
    made = dataclasses.make_dataclass(
        name, fields, bases=(base,), namespace=body | {method: call}, frozen=True
    )
    made.__module__ = "__main__"  # no module holds it, so it travels to workers whole
    return made
