"""The contract of an index: a score of a fit, a partition or a tree."""

from __future__ import annotations

import logging
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Literal

from partita.core.numerics.arrays import Floats, Ints
from partita.core.plugins.base import Plugin
from partita.core.plugins.score import Score as Score
from partita.core.plugins.score import Scored as Scored

if TYPE_CHECKING:
    from partita.core.classes.model.fit import ClassFit
    from partita.core.data.table import Table
    from partita.core.trees.tree import Tree

log = logging.getLogger("partita")


class Index(Plugin):
    """A plugin whose score becomes a column in each table, query, plot and report.

    Write one or more of the `of_…` methods. Each returns a number or a `Score`, or None where
    the index does not apply.
    """

    kind = "index"
    better: ClassVar[Literal["higher", "lower"] | None] = None
    enough: ClassVar[float | None] = None
    """For an index without a `better` end: it chooses the largest k that reaches this value."""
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

    def warn_once(self, fault: str) -> None:
        """Log a fault once, however many of a grid's runs meet it."""
        if fault not in self._warned:
            self._warned.add(fault)
            log.warning(fault)
