"""The fewest respondents behind a figure. With fewer, it would all but quote their answers."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from partita.core.numerics.arrays import Floats, Ints

FEWEST_IN_A_CELL = 3
"""Of a stored table, and of a class whose parameters are stored."""
SMALLEST_GROUP = 5
"""For a mean, an outline or a pattern of missing answers."""


def count_hidden(profiles: Iterable[Mapping[str, Any]]) -> int:
    """How many classes have no values in stored profiles, because they are tiny."""
    by_class = zip(*(row["values"] for row in profiles), strict=True)
    return sum(all(value is None for value in values) for values in by_class)


def tiny_classes(sizes: Floats, partition: Ints, weighting: str) -> set[int]:
    """The classes that are too small to be anonymous. Sampling weights hide nobody."""
    if weighting == "survey":
        heads = np.bincount(partition, minlength=len(sizes))
        sizes = np.where(heads > 0, heads, sizes)
    return set(np.flatnonzero(sizes < FEWEST_IN_A_CELL - 0.5).tolist())
