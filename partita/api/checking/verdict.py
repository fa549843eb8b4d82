"""The result of checking a plugin: one sentence for each clause of its contract."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from partita.api.catalogue import setting
from partita.core.errors import InputError
from partita.core.plugins.base import Scalar
from partita.core.plugins.failures import describe_failure


@dataclass(frozen=True)
class Clause:
    name: str
    status: Literal["ok", "failed", "skipped"]
    words: str


@dataclass(frozen=True, repr=False)
class Verdict:
    kind: str
    name: str
    parameters: dict[str, Scalar]
    """Those that were set; empty for a class, which is checked at its defaults."""
    clauses: tuple[Clause, ...]

    @property
    def failures(self) -> dict[str, str]:
        """What is wrong, by the name of the clause."""
        return {clause.name: clause.words for clause in self.clauses if clause.status == "failed"}

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def headline(self) -> str:
        outcome = "keeps its contract" if self.passed else "breaks its contract"
        at = " ".join(setting(*each) for each in self.parameters.items())
        return f"The {self.kind} {self.name!r} {outcome}{f' at {at}' if at else ''}."

    def __repr__(self) -> str:
        lines = [f"  {each.status:<8}{each.name}: {each.words}" for each in self.clauses]
        return "\n".join([self.headline, *lines])


class ContractError(AssertionError):
    """Raised by `check_plugin`, with the whole `verdict`."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict


class BreachError(Exception):
    """A clause does not hold. The message says what was seen, and the fix."""


class InapplicableError(Exception):
    """A clause does not concern this plugin. The message says why."""


def judged(name: str, test: Callable[..., str], *arguments: Any) -> Clause:
    """Run a test, which returns what it found to hold."""
    try:
        with np.errstate(all="ignore"):
            return Clause(name, "ok", test(*arguments))
    except InapplicableError as reason:
        return Clause(name, "skipped", str(reason))
    except (BreachError, InputError) as fault:
        return Clause(name, "failed", str(fault))
    except Exception as error:
        return Clause(name, "failed", f"It raised {describe_failure(error)}.")


def require_same(first: Any, second: Any, fault: str, tolerance: float = 1e-9) -> None:
    """`fault` has two {} for the first values that differ."""
    first, second = np.broadcast_arrays(np.asarray(first, float), np.asarray(second, float))
    differ = ~np.isclose(first, second, rtol=tolerance, atol=tolerance, equal_nan=True)
    if differ.any():
        shown = [f"{values[differ][0]:.6g}" for values in (first, second)]
        if shown[0] == shown[1]:
            shown = [repr(float(values[differ][0])) for values in (first, second)]
        raise BreachError(fault.format(*shown))


def require_within(values: Any, bounds: tuple[float, float], where: str) -> None:
    values, (low, high) = np.asarray(values, float), bounds
    if len(outside := values[(values < low - 1e-9) | (values > high + 1e-9)]):
        raise BreachError(
            f"It gave {outside[0]:.6g} {where}, outside its bounds of {low:g} to {high:g}."
        )


def range_in_words(bounds: tuple[float, float]) -> str:
    if np.isinf(bounds).all():
        return "Its values are finite. It declares no `bounds`."
    return f"Its values are finite, and lie from {bounds[0]:g} to {bounds[1]:g}."
