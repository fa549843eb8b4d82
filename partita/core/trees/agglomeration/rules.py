"""Merge rules: the keys of all pairs, and how a merge changes them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from partita.core.numerics.arrays import Floats, Ints
from partita.core.trees.similarity.pairs import pair_positions, transform

Number: TypeAlias = Any
"""A float or an array of floats: criteria are written for both at once."""
Update: TypeAlias = Callable[[Number, Number, Number, Number, Number, Number], Number]


class Rule(ABC):
    """The state of one agglomeration. The pair with the least key merges first.

    A cluster is known by the highest position among its leaves.
    """

    @abstractmethod
    def keys(self) -> Floats:
        """The condensed keys of the leaves."""

    @abstractmethod
    def merge(self, first: int, second: int, others: Ints, sizes: Floats) -> Floats:
        """Join two clusters; return the keys from their union to `others`.

        `sizes` is by cluster, from before the merge. `first` is at least as large as `second`.
        """

    def exact(self, first: int, second: int, key: float) -> float:
        """The true key of a pair that comes first, where the keys so far are lower bounds."""
        return key


@dataclass
class Recurrence(Rule):
    """A statistic for each pair of clusters, which a merge updates from the two that it joins.

    A pair's key is `key(statistic, a, b) + log weight(a, b)`. Where there is no `key` and the
    other two are plain arithmetic, the engine does all of it in compiled code.
    """

    statistics: Floats
    update: Update
    weight: Callable[[Number, Number], Number] = lambda a, b: 1.0
    key: Callable[[Number, Number, Number], Number] | None = None

    def keys(self) -> Floats:
        self.statistics = np.require(self.statistics, requirements="W")
        return transform(self.statistics.copy(), lambda part: self._keys(part, 1.0, 1.0))

    def merge(self, first: int, second: int, others: Ints, sizes: Floats) -> Floats:
        from_first, from_second, between = (
            pair_positions(len(sizes), np.asarray(one), np.asarray(other))
            for one, other in ((first, others), (second, others), (first, second))
        )
        a, b, c = sizes[first], sizes[second], sizes[others]
        ac, bc = self.statistics[from_first], self.statistics[from_second]
        merged = self.update(ac, bc, self.statistics[between], a, b, c)
        self.statistics[from_first if first > second else from_second] = merged
        return self._keys(merged, a + b, c)

    def _keys(self, statistics: Floats, a: Number, b: Number) -> Floats:
        keys = statistics if self.key is None else self.key(statistics, a, b)
        return np.asarray(keys + np.log(self.weight(a, b)))
