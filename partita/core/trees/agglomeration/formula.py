"""Plain Python arithmetic, recorded once so that compiled code can repeat it.

A criterion's methods are called with stand-ins for their arguments, which note each operation.
One kernel replays the notes, so a new criterion runs at compiled speed with nothing to compile.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.kernels import kernel

_ADD, _SUBTRACT, _MULTIPLY, _DIVIDE, _MINIMUM, _MAXIMUM, _SQRT, _POWER, _LOG = range(9)
# From a single number to a row; a row plus, times, and no less than a single number.
_SPREAD, _SHIFT, _SCALE, _FLOOR = range(9, 13)
_WITH_A_NUMBER = {_ADD: _SHIFT, _MULTIPLY: _SCALE, _MAXIMUM: _FLOOR}
_CODES = {
    np.add: _ADD,
    np.subtract: _SUBTRACT,
    np.multiply: _MULTIPLY,
    np.divide: _DIVIDE,
    np.minimum: _MINIMUM,
    np.maximum: _MAXIMUM,
    np.sqrt: _SQRT,
    np.power: _POWER,
    np.log: _LOG,
}
_REWRITTEN: dict[np.ufunc, Callable[[Any], Any]] = {
    np.negative: lambda x: -1.0 * x,
    np.absolute: lambda x: np.maximum(x, -x),
    np.square: lambda x: x * x,
}


class Formula(NamedTuple):
    """Steps on numbered registers. The arguments come first, and the result is the last."""

    steps: Ints
    """Rows of (operation, target, left, right, whether it works on whole rows)."""
    constants: Floats
    """The first item of each register."""

    def registers(self, width: int) -> Floats:
        registers = np.empty((len(self.constants), width))
        registers[:, 0] = self.constants
        return registers

    @property
    def only_selects(self) -> bool:
        """Whether it takes minima and maxima of its arguments, and so suits any monotone scale."""
        selects = set(self.steps[:, 0].tolist()) <= {_MINIMUM, _MAXIMUM}
        return bool(selects and np.isnan(self.constants).all())


def record(function: Callable[..., Any], are_rows: Sequence[bool]) -> Formula | None:
    """The function's formula, or None if it branches or calls what the kernel does not know."""
    tape = _Tape()
    try:
        result = tape.term(function(*[tape.register(is_row) for is_row in are_rows]))
    except (TypeError, AttributeError):
        return None
    if any(are_rows):
        result = tape.as_row(result)
    if result.register != len(tape.constants) - 1 or not tape.steps:
        tape.step(_MINIMUM, result, result, result.is_row)
    return Formula(_reusing_rows(np.array(tape.steps, np.int64)), np.array(tape.constants))


def _reusing_rows(steps: Ints) -> Ints:
    """Write to rows whose values are no longer needed, so that all stay in the cache."""
    reused, spare = steps.copy(), list[int]()
    moved: dict[int, int] = {}
    for at, (_, target, left, right, is_row) in enumerate(steps.tolist()):
        reused[at, 2:4] = moved.get(left, left), moved.get(right, right)
        if is_row and at < len(steps) - 1:
            reused[at, 1] = moved[target] = spare.pop() if spare else target
        spare += [moved[r] for r in {left, right} if r in moved and r not in steps[at + 1 :, 2:4]]
    return reused


class _Tape:
    def __init__(self) -> None:
        self.steps: list[tuple[int, ...]] = []
        self.constants: list[float] = []

    def register(self, is_row: bool, value: float = np.nan) -> "_Term":
        self.constants.append(value)
        return _Term(self, len(self.constants) - 1, is_row)

    def term(self, value: Any) -> "_Term":
        return value if isinstance(value, _Term) else self.register(False, float(value))

    def as_row(self, term: "_Term") -> "_Term":
        return term if term.is_row else self.step(_SPREAD, term, term, True)

    def step(self, code: int, left: "_Term", right: "_Term", is_row: bool) -> "_Term":
        target = self.register(is_row)
        self.steps.append((code, target.register, left.register, right.register, is_row))
        return target


class _Term(NDArrayOperatorsMixin):
    def __init__(self, tape: _Tape, register: int, is_row: bool) -> None:
        self.tape, self.register, self.is_row = tape, register, is_row

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options:
            return NotImplemented
        if ufunc is np.power and isinstance(inputs[1], int | float) and inputs[1] == 2:
            ufunc = np.square
        if ufunc in _REWRITTEN:
            return _REWRITTEN[ufunc](inputs[0])
        if ufunc not in _CODES:
            return NotImplemented
        terms = [self.tape.term(value) for value in inputs]
        if _CODES[ufunc] in _WITH_A_NUMBER and terms[0].is_row != terms[1].is_row:
            single, row = sorted(terms, key=lambda term: term.is_row)
            return self.tape.step(_WITH_A_NUMBER[_CODES[ufunc]], row, single, True)
        if is_row := any(term.is_row for term in terms):
            terms = [self.tape.as_row(term) for term in terms]
        return self.tape.step(_CODES[ufunc], terms[0], terms[-1], is_row)

    def __bool__(self) -> bool:
        raise TypeError("A formula cannot branch on its arguments.")

    def __array__(self, *_: Any, **__: Any) -> Any:
        raise TypeError("A formula's arguments have no values.")


@kernel
def replay(steps: Ints, registers: Floats, width: np.int64) -> None:
    """Do the steps on the first `width` items of each row register."""
    for step in range(len(steps)):
        code, items = steps[step, 0], np.uint64(width if steps[step, 4] else 1)
        out, x, y = registers[steps[step, 1]], registers[steps[step, 2]], registers[steps[step, 3]]
        single = y[0]
        if code == _SPREAD:
            for i in range(items):
                out[i] = single
        elif code == _SHIFT:
            for i in range(items):
                out[i] = x[i] + single
        elif code == _SCALE:
            for i in range(items):
                out[i] = x[i] * single
        elif code == _FLOOR:
            for i in range(items):
                out[i] = single if x[i] < single else x[i]
        elif code <= _SUBTRACT:
            sign = 1.0 if code == _ADD else -1.0
            for i in range(items):
                out[i] = x[i] + sign * y[i]
        elif code == _MULTIPLY:
            for i in range(items):
                out[i] = x[i] * y[i]
        elif code == _DIVIDE:
            for i in range(items):
                out[i] = x[i] / y[i]
        elif code <= _MAXIMUM:
            for i in range(items):
                left, right = x[i], y[i]
                out[i] = left if (left < right) == (code == _MINIMUM) else right
        elif code == _SQRT:
            for i in range(items):
                out[i] = np.sqrt(x[i])
        else:
            for i in range(items):
                out[i] = x[i] ** y[i] if code == _POWER else np.log(x[i])
