"""What users call the classes, and the order in which they want them."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import TypeAlias

from partita.core.errors import InputError
from partita.core.experiment.run import Run
from partita.core.experiment.traits import traits_of

Names: TypeAlias = Mapping[int, str] | Sequence[str]

LONGEST_NAME = 80


def class_labels(run: Run) -> dict[int, str]:
    """By class, from 0 and in the order to show them: its name, or else its number from 1."""
    given = _given(run)
    return {number - 1: name or str(number) for number, name in given.items()}


def class_titles(run: Run) -> dict[int, str]:
    """Like `class_labels`, for a place where a bare number would say nothing."""
    return {number - 1: name or f"Class {number}" for number, name in _given(run).items()}


def renamed(run: Run, names: Names = (), order: Sequence[int | str] = ()) -> dict[int, str]:
    """The run's `class_names` after a change. A list of names goes by the classes' numbers.

    A class keeps its number, and so its colour and its code in exports, wherever it is put.
    """
    if not traits_of(run.analysis).has_classes or run.status != "done":
        raise InputError(
            f"Run {run.id} has no classes to name. Choose a finished run of `partita classes`."
        )
    known = _given(run)
    if isinstance(names, str) or (
        not isinstance(names, Mapping) and len(names) not in (0, len(known))
    ):
        raise InputError(
            f"Run {run.id} has {len(known)} classes. Give a name for each, or name some by "
            "their numbers, as in 2=Sceptics."
        )
    for which, name in names.items() if isinstance(names, Mapping) else enumerate(names, 1):
        known[_number(which, _given(run))] = " ".join(str(name).split())
    _check_names(known)
    first = [_number(which, known) for which in order]
    if len(set(first)) < len(first):
        raise InputError("The order names a class twice. Give each class once.")
    return {number: known[number] for number in [*first, *known]}


def _given(run: Run) -> dict[int, str]:
    return dict(run.class_names) or dict.fromkeys(range(1, int(str(run.params["k"])) + 1), "")


def _number(which: object, known: Mapping[int, str]) -> int:
    for number, name in known.items():
        if str(which).strip() == str(number) or (
            name and not isinstance(which, Integral) and which == name
        ):
            return number
    raise InputError(f"There is no class {which!r}. The classes are numbered 1 to {len(known)}.")


def _check_names(known: Mapping[int, str]) -> None:
    names = [name for name in known.values() if name]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two classes would be called {name!r}. Give each its own name.")
        if name.isdigit():
            raise InputError(f"The name {name!r} would be taken for a class's number. Add a word.")
        if len(name) > LONGEST_NAME:
            raise InputError(
                f"The name {name[:20]!r}… has over {LONGEST_NAME} letters. Shorten it."
            )
