"""The decorator for compiled loops."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a function with numba on first use: serial, free of the GIL, cached on disk.

    Division by zero gives inf or NaN, as in numpy. A kernel may call kernels that its module
    imports by name from other files.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    if not numba.config.DISABLE_JIT:
        with suppress(RuntimeError):  # No folder can be written, so it compiles each time.
            compiled._cache = _DependencyCache(function)
    return cast(F, compiled)


class _DependencyCache(FunctionCache):  # type: ignore[misc]
    """numba's own cache notices a change to the kernel's file only, not to those that it calls."""

    def _index_key(self, signature: object, codegen: object) -> object:
        return super()._index_key(signature, codegen), _digest_of_callees(self._py_func.__module__)


@cache
def _digest_of_callees(module_name: str) -> str:
    seen: set[str] = set()
    waiting = [module_name]
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            members = list(vars(sys.modules[name]).values())
            waiting += [m.__module__ for m in members if _is_compiled(m)]
    digest = hashlib.sha256()
    for name in sorted(seen):
        digest.update(Path(inspect.getfile(sys.modules[name])).read_bytes())
    return digest.hexdigest()


def _is_compiled(member: object) -> bool:
    return isinstance(member, numba.core.dispatcher.Dispatcher | numba.core.extending._Intrinsic)
