"""The identity of code that no module holds, such as a notebook's.

It covers the compiled code and every value that it refers to. So a changed helper or constant in
another cell is an edit too, which the text of a class alone would not show.
"""

import copyreg
import dataclasses
import dis
import hashlib
import pickle
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, reduce
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

_GENERATED = {"__init__", "__repr__", "__eq__", "__hash__", "__setattr__", "__delattr__"}
_HEAP_TYPE = 1 << 9
_PLAIN = (str, int, float, complex, bool, type(None), type(...))


def is_in_memory(code: Any) -> bool:
    """Whether another process could not import this class or function."""
    module: Any = sys.modules.get(code.__module__)
    if module is None or code.__module__ == "__main__":
        return True
    path = code.__qualname__.split(".")
    found = reduce(lambda owner, name: getattr(owner, name, None), path, module)
    return found is not code


def outer_values(function: FunctionType) -> dict[str, Any]:
    """The globals and the enclosed variables that a function reads, by name."""
    names = [i.argval for i in _instructions(function.__code__) if i.opname == "LOAD_GLOBAL"]
    found = {name: function.__globals__[name] for name in names if name in function.__globals__}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not yet assigned
            found[name] = cell.cell_contents
    return found


class Fingerprint:
    """A hash of code in memory, and the top-level modules that it uses."""

    def __init__(self, code: object) -> None:
        self.modules: set[str] = set()
        self._hash = hashlib.sha256(sys.implementation.cache_tag.encode())
        self._seen: dict[int, tuple[int, object]] = {}
        try:
            # A class counts by its content even where a module without a file holds it.
            self._add((code.__bases__, members(code)) if isinstance(code, type) else code)
            self.digest = self._hash.hexdigest()
        except Exception:  # It refers to what cannot be compared, so its runs are never reused.
            self.digest = uuid.uuid4().hex

    def _add(self, value: Any) -> None:
        if type(value) in _PLAIN:
            self._hash.update(f"{value!r};".encode(errors="backslashreplace"))
        elif type(value) is bytes:
            self._hash.update(hashlib.sha256(value).digest())
        elif type(value) in (set, frozenset):
            self._add(["set", *sorted(Fingerprint(each).digest for each in value)])
        elif type(value) is not tuple and id(value) in self._seen:
            self._add(f"as object {self._seen[id(value)][0]}")
        else:
            if type(value) is not tuple:
                self._seen[id(value)] = len(self._seen), value
            parts = list(self._parts(value))
            self._add(f"{type(value).__name__} of {len(parts)}")
            for part in parts:
                self._add(part)

    def _parts(self, value: Any) -> Iterator[object]:
        if type(value) in (tuple, list):
            yield from value
        elif type(value) in (dict, MappingProxyType):
            yield from value.items()
        elif isinstance(value, ModuleType):
            yield self._module(value.__name__)
        elif isinstance(value, CodeType):
            imports = (i.argval for i in dis.get_instructions(value) if i.opname == "IMPORT_NAME")
            yield from map(self._module, imports)
            yield value.co_code, value.co_consts, value.co_names, value.co_varnames
        elif isinstance(value, type | FunctionType) and not _is_by_value(value):
            yield self._module(value.__module__), value.__qualname__
        elif isinstance(value, FunctionType):
            yield value.__code__, value.__defaults__, value.__kwdefaults__, outer_values(value)
        elif isinstance(value, type):
            yield value.__bases__, members(value)
        elif isinstance(value, property):
            yield value.fget
        elif isinstance(value, cached_property):
            yield value.func
        elif callable(value) and hasattr(value, "__wrapped__"):  # by numba or functools
            yield value.__wrapped__
        elif isinstance(value, staticmethod | classmethod):
            yield value.__func__
        else:
            yield from _state(value)

    def _module(self, name: str) -> str:
        self.modules.add(name.partition(".")[0])
        return name


def members(owner: type) -> dict[str, Any]:
    """What the author wrote in the class's body."""
    generated = _GENERATED if dataclasses.is_dataclass(owner) else set()
    return {
        name: each
        for name, each in vars(owner).items()
        if name not in {*generated, "_abc_impl"}
        and (not name.startswith("__") or isinstance(each, FunctionType))
    }


def _is_by_value(code: Any) -> bool:
    is_of_c = isinstance(code, type) and not code.__flags__ & _HEAP_TYPE
    return not is_of_c and is_in_memory(code)


def _state(value: Any) -> Iterator[object]:
    """What a pickle of the value would hold."""
    reducer = copyreg.dispatch_table.get(type(value))
    reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(reduced, str):
        yield pickle.dumps(value)  # its name, if it can be imported by that
    else:
        yield from (list(each) if isinstance(each, Iterator) else each for each in reduced)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
