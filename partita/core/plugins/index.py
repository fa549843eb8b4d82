"""The contract of an index: a score of a fit, a partition or a tree."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from partita.core import parsing
from partita.core.errors import InputError
from partita.core.experiment import grid
from partita.core.experiment.run import Outcome
from partita.core.numerics.arrays import Floats, Ints
from partita.core.plugins.base import Plugin
from partita.core.plugins.failures import describe_failure
from partita.core.plugins.score import Score as Score
from partita.core.plugins.score import Scored as Scored

if TYPE_CHECKING:
    from partita.core.classes.model.fit import ClassFit
    from partita.core.data.table import Table
    from partita.core.plugins.registry import Registry
    from partita.core.trees.tree import Tree

log = logging.getLogger("partita")


class Index(Plugin):
    """A plugin whose score becomes a column in each table, query, plot and report.

    Write one or more of the `of_…` methods. Each returns a number or a `Score`, or None where
    the index does not apply.
    """

    kind = "index"
    better: ClassVar[Literal["higher", "lower"] | None] = None
    by_default: ClassVar[bool] = True
    """Whether every run computes it. If not, users ask for it with the option `index`."""

    def of_partition(self, table: Table, labels: Ints) -> Scored:
        """Score a partition of the table's rows. Labels count from 0."""
        return None

    def of_fit(self, fit: ClassFit) -> Scored:
        """Score a fitted mixture; by default, its modal partition."""
        return self.of_partition(fit.table, fit.labels)

    def of_resamples(self, crosstabs: Floats) -> Scored:
        """Score stability from (resamples, k, k) counts: the full data's classes by the refit's."""
        return None

    def of_tree(self, tree: Tree) -> Scored:
        """Score a tree as a whole, or each of its levels with `Score(levels=…)`."""
        return None

    @cached_property
    def _warned(self) -> set[str]:
        return set()

    def _warn_once(self, fault: str) -> None:
        """A grid's runs share one instance, and a sweep should not repeat a fault for each."""
        if fault not in self._warned:
            self._warned.add(fault)
            log.warning(fault)


def chosen_indices(
    registry: Registry, asked: Any, settings: Mapping[str, object], methods: Sequence[str]
) -> tuple[Index, ...]:
    """The default indices and those `asked` for by name that have one of the `methods`."""
    named = [registry.find(Index, name) for name in parsing.names(asked)]
    offered = registry.offered(Index).values()
    wanted = [i for i in offered if (i.by_default or i in named) and i.writes(*methods)]
    indices = grid.variants(wanted, settings)
    if len(indices) > len(wanted):
        raise InputError("A parameter of an index takes one value, since an index is one column.")
    return tuple(indices)


def score_all(indices: Iterable[Index], ask: Callable[[Index], Scored]) -> Outcome:
    """Gather what `ask` gives for each index. One that fails is named and costs only its column."""
    outcome = Outcome()
    for index in indices:
        try:
            if (scored := ask(index)) is not None:
                outcome |= _as_outcome(index, scored)
        except Exception as error:
            reason = f"Index {index.name!r} failed with {describe_failure(error)}."
            index._warn_once(reason)
            outcome |= Outcome(metrics={index.name: None}, undefined={index.name: reason})
    return outcome


def _as_outcome(index: Index, scored: Score | float) -> Outcome:
    name = index.name
    score = scored if isinstance(scored, Score) else Score(float(scored))
    score.check()
    metrics: dict[str, float | None] = {f"{name}_{k}": v for k, v in score.details.items()}
    undefined = {}
    if score.value is not None and not math.isfinite(score.value):
        undefined[name] = score.why_undefined or f"Index {name!r} returned {score.value}."
        if not score.why_undefined:
            index._warn_once(undefined[name])
    elif score.value is None and score.why_undefined:
        undefined[name] = score.why_undefined
    if undefined or score.value is not None:
        metrics = {name: score.value, **metrics}
    return Outcome(
        metrics=metrics,
        levels={} if score.levels is None else {name: np.asarray(score.levels, dtype=np.float64)},
        artifacts={} if score.artifact is None else {name: score.artifact},
        undefined=undefined,
    )
