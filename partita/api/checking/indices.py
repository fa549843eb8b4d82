"""The contract of an index, clause by clause."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain

import numpy as np

from partita.api.checking.samples import samples, with_gaps
from partita.api.checking.verdict import (
    BreachError,
    Clause,
    InapplicableError,
    judged,
    range_in_words,
    require_same,
    require_within,
)
from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.model.fit import ClassFit
from partita.core.classes.model.mixture import Mixture
from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.plugins.index import Index, Score, Scored
from partita.core.plugins.registry import installed_plugins
from partita.core.trees.agglomeration.criterion import Criterion
from partita.core.trees.leaves import Variables
from partita.core.trees.similarity.coefficient import Coefficient
from partita.core.trees.tree import Tree

_ROWS, _COLUMNS = 120, 6
_REFITTED = 1e-4
"""An index may fit the model again, and EM stops a little short of its maximum."""
_METHODS = "of_fit", "of_partition", "of_resamples", "of_tree"


@dataclass(frozen=True)
class _Case:
    where: str
    ask: Callable[[], Scored]
    levels: int
    renumbered: Callable[[], Scored]
    """The same, with the classes or the variables in the opposite order."""


def clauses(index: Index, given: Table | None) -> Iterator[Clause]:
    tables = {"your data": given} if given else _tables()
    yield (clause := judged("methods", _methods, index))
    cases = [case for holds, table in tables.items() for case in _cases(index, holds, table)]
    # Refits under weights can end at other maxima, so these take no part in the test of symmetry.
    weighted = {} if given else {"ratings with sampling weights": _weighted()}
    further = [case for holds, table in weighted.items() for case in _cases(index, holds, table)]
    gappy = partial(_gappy_cases, index, tables | weighted)
    tests: dict[str, Callable[[], str]] = {
        "range": lambda: _range(index, further + cases, gappy()),
        "determinism": lambda: _determinism(further + cases),
    }
    for name, test in tests.items():
        if clause.status == "ok":
            yield (clause := judged(name, test))
    if clause.status == "ok":
        yield judged("symmetry", _symmetry, cases)
        yield judged("missing values", _missing_values, index, gappy())


@cache
def _tables() -> dict[str, Table]:
    offered = samples(_ROWS, _COLUMNS)
    known = (replace(offered["unordered categories"].columns[0], name="known"),)
    return {holds: replace(offered[holds], extras=known) for holds in ("ratings", "measurements")}


@cache
def _weighted() -> Table:
    return replace(_tables()["ratings"], weights=np.resize([0.5, 1.5], _ROWS), weighting="survey")


def _cases(index: Index, holds: str, table: Table) -> Iterator[_Case]:
    if index.writes("of_fit", "of_partition"):
        for k in (1, 2, 3):
            fit = table.shared.get("checked fit", k, partial(_fit, table, k), keep=3)
            other = fit.reordered(np.arange(k)[::-1])
            where = f"for k = {k} on {holds}"
            yield _Case(where, partial(index.of_fit, fit), k, partial(index.of_fit, other))
    if index.writes("of_resamples"):
        counts = np.random.default_rng(0).poisson(2 + 30 * np.eye(3), (20, 3, 3)).astype(float)
        ask, renumbered = (partial(index.of_resamples, c) for c in (counts, counts[:, :, ::-1]))
        yield _Case("for resamples", ask, 3, renumbered)
    if index.writes("of_tree"):
        tree, mirror = (_tree(replace(table, columns=table.columns[::by])) for by in (1, -1))
        ask, renumbered = partial(index.of_tree, tree), partial(index.of_tree, mirror)
        yield _Case(f"for a tree of {holds}", ask, tree.leaves - 1, renumbered)


def _fit(table: Table, k: int) -> ClassFit:
    model = installed_plugins().find(Mixture, "mixed")()
    return ClassSpec(model=model, k=k, starts=8).fit(table)[0]


def _tree(table: Table) -> Tree:
    find = installed_plugins().find
    leaves = Variables(table, find(Coefficient, "mixed")())
    return Tree(leaves, find(Criterion, "average")(), "raw")


def _score(ask: Callable[[], Scored]) -> Score:
    try:
        scored = ask()
    except InputError as refusal:
        return Score(why_undefined=str(refusal))
    return scored if isinstance(scored, Score) else Score(scored)


def _numbers(score: Score) -> list[float]:
    value = np.nan if score.value is None else score.value
    return [value, *score.details.values(), *(() if score.levels is None else score.levels)]


def _methods(index: Index) -> str:
    if not (written := [f"`{method}`" for method in _METHODS if index.writes(method)]):
        raise BreachError(f"It scores nothing. Write one of {', '.join(_METHODS)}.")
    if index.better not in ("higher", "lower", None):
        raise BreachError(f'`better` is {index.better!r}; it must be "higher", "lower" or None.')
    return f"It writes {', '.join(written)}."


def _has_value(score: Score) -> bool:
    return bool(np.isfinite(_numbers(score)).any()) or score.artifact is not None


def _range(index: Index, cases: list[_Case], spare: Iterable[_Case] = ()) -> str:
    """Check the scores. The spare cases serve an index that has a value in none of the others."""
    scores = [(case, _score(case.ask)) for case in cases]
    for case, score in scores:
        score.check()
        if np.asarray(score.value).ndim:
            raise BreachError(f"It gave an array {case.where}. Wrap it: Score(levels=…).")
        if score.value is not None and not np.isfinite(score.value) and not score.why_undefined:
            raise BreachError(
                f"It gave {score.value} {case.where}. Where it has no value, return None, or "
                'Score(why_undefined="…").'
            )
        if score.levels is not None and len(score.levels) != case.levels:
            raise BreachError(
                f"It gave {len(score.levels)} levels {case.where}, not {case.levels}."
            )
        require_within(_numbers(replace(score, details={})), index.bounds, case.where)
    every = chain((score for _, score in scores), (_score(case.ask) for case in spare))
    if not any(map(_has_value, every)):
        if reason := scores[-1][1].why_undefined:
            raise InapplicableError(f"It had no value for any table tried: {reason}")
        raise BreachError(
            f"It gave no value for any table tried. Give one that suits as {option('data')}."
        )
    return range_in_words(index.bounds)


def _determinism(cases: list[_Case]) -> str:
    for case in cases:
        fault = f"It gave {{}} and then {{}} {case.where}. Seed any random numbers."
        require_same(_numbers(_score(case.ask)), _numbers(_score(case.ask)), fault, tolerance=0)
    return "The same result gets the same score."


def _symmetry(cases: list[_Case]) -> str:
    for case in cases:
        first, second = (_numbers(_score(ask))[0] for ask in (case.ask, case.renumbered))
        fault = f"Renumbering the clusters changed it from {{}} to {{}} {case.where}."
        require_same(first, second, fault, tolerance=_REFITTED)
    return "The numbering of the clusters plays no part."


def _missing_values(index: Index, cases: Iterable[_Case]) -> str:
    if not index.writes("of_fit", "of_partition", "of_tree"):
        raise InapplicableError("It sees no answers.")
    _range(index, list(cases))
    return "Missing cells leave it a number."


def _gappy_cases(index: Index, tables: dict[str, Table]) -> Iterator[_Case]:
    for holds, table in tables.items():
        yield from _cases(index, f"{holds} with missing cells", _holed(table))


def _holed(table: Table) -> Table:
    return table.shared.get("checked gaps", None, partial(with_gaps, table))
