"""One coefficient on one table: its values, their standard scores and the three scales."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from partita.core.data.table import Table
from partita.core.errors import unknown_name
from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.memo import Memo
from partita.core.trees.similarity.links import standardise
from partita.core.trees.similarity.pairs import answered, ratio, shared_rows, transform

T = TypeVar("T")


_RANKED_DECIMALS = 10


class Similarity(ABC):
    """A coefficient's values and links: condensed vectors, computed when first asked for.

    `s` is shared and read-only. Every other vector is new, and the caller may overwrite it.
    A pair in which a variable does not vary shows no association: its z is 0.
    """

    def __init__(self, table: Table) -> None:
        # A copy, or the table and its memo would hold each other's vectors until a collection.
        self.table = replace(table)
        self.names = table.names
        self._memo = Memo()

    @property
    def p(self) -> int:
        return len(self.names)

    @abstractmethod
    def values(self) -> Floats:
        """Compute the coefficient of each pair. Callers use `s`."""

    @abstractmethod
    def common_z(self) -> Floats:
        """The z that each pair would have if it were as strong and had all the table's rows."""

    @property
    def s(self) -> Floats:
        values = self.once("s", self.values)
        values.flags.writeable = False
        return values

    @property
    def z(self) -> Floats:
        """The coefficient standardised under permutation of the rows that the pair shares."""
        z = self.common_z()
        z *= transform(self.coverage(), np.sqrt)
        return z

    def local_z(self) -> Floats:
        """The normal quantile of the local link. Override it where there is an exact cdf."""
        return self.z

    def link_z(self, scale: str) -> Floats:
        """The finite values whose normal cdf is the validity link γ on that scale."""
        if scale not in ("global", "local"):
            raise unknown_name("probability scale", scale, ("global", "local"))
        return self.local_z() if scale == "local" else standardise(self.common_z())

    def distances(self) -> Floats:
        """The raw scale: 1 − s, or max s − s for a coefficient that exceeds 1."""
        return float(self.s.max(initial=1.0)) - self.s

    def ranked(self) -> Floats:
        """The values that the level indices rank, rounded so that equal ones tie."""
        z = self.common_z()
        return np.round(z, _RANKED_DECIMALS, out=z)

    def directions(self, members: Sequence[int] | Ints) -> Ints:
        """−1 for each of those variables that runs against most of the others, else 1.

        Only a coefficient that ignores the sign of an association can reverse a variable.
        """
        return np.ones(len(members), np.int64)

    def under_weights(self, weights: Floats, scale: str) -> Floats | None:
        """All of `reweighting.resampled` at once, if that is faster than one resample at a time."""
        return None

    def coverage(self) -> Floats:
        """(n of the pair − 1) / (n − 1), for each pair, or one 1 if no cell is missing."""
        present, weights = answered(self.table), self.table.weights
        if present.all():
            return np.ones(1)
        shared = shared_rows(present, weights)
        shared -= 1
        shared *= ratio(1.0, weights.sum() - 1)
        return np.maximum(shared, 0, out=shared)

    def once(self, name: str, compute: Callable[[], T]) -> T:
        """Keep a result that several vectors need. Threads wait for the one that computes it."""
        return self._memo.get(name, None, compute)
