"""The agreement between the partitions of runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, TypeAlias

import numpy as np

from partita.core.data.table import Dataset
from partita.core.experiment.run import Run
from partita.core.experiment.sweeps import partitions
from partita.core.numerics.agreement import adjusted_rand, crosstab
from partita.core.numerics.arrays import Floats
from partita.core.numerics.memo import Memo

Caveat: TypeAlias = Literal[
    "first unpartitioned",
    "second unpartitioned",
    "rows and variables",
    "no shared variables",
    "some shared variables",
    "other rows",
    "unweighted",
]


@dataclass(frozen=True, eq=False)
class Pair:
    """Two runs' partitions."""

    first: int
    second: int
    crosstab: Floats | None = None
    """Rows are the first run's clusters, columns the second's. None if they cannot be compared."""
    caveat: Caveat | None = None
    """What prevents or limits the comparison."""

    @property
    def ari(self) -> float | None:
        return None if self.crosstab is None else float(adjusted_rand(self.crosstab))


def pairs_of(runs: Sequence[Run], datasets: Sequence[Dataset]) -> list[Pair]:
    """Compare each two runs. `datasets` has an item for each run."""
    weights = Memo()
    return [_pair(*a, *b, weights) for a, b in combinations(zip(runs, datasets, strict=True), 2)]


def _pair(first: Run, its_data: Dataset, second: Run, other_data: Dataset, memo: Memo) -> Pair:
    ids = first.id, second.id
    a, b = partitions.partition_of(first), partitions.partition_of(second)
    if a is None or b is None:
        return Pair(*ids, caveat="first unpartitioned" if a is None else "second unpartitioned")
    if partitions.divides_variables(first) != partitions.divides_variables(second):
        return Pair(*ids, caveat="rows and variables")
    if partitions.divides_variables(first):
        its_names, other_names = map(partitions.variable_names, (its_data, other_data))
        shared, in_a, in_b = np.intersect1d(its_names, other_names, return_indices=True)
        if len(shared) < 2:
            return Pair(*ids, caveat="no shared variables")
        is_whole = len(shared) == len(a) == len(b)
        return Pair(*ids, crosstab(a[in_a], b[in_b]), None if is_whole else "some shared variables")
    if first.fingerprint != second.fingerprint:
        return Pair(*ids, caveat="other rows")
    weights = memo.get("weights", first.fingerprint, lambda: partitions.row_weights(its_data))
    return Pair(*ids, crosstab(a, b, weights), "unweighted" if weights is None else None)
