"""The fewest respondents behind a figure. With fewer, it would all but quote their answers."""

import numpy as np

from partita.core.numerics.arrays import Floats, Ints

FEWEST_IN_A_CELL = 3
"""Of a stored table, and of a class whose parameters are stored."""
SMALLEST_GROUP = 5
"""For a mean, an outline or a pattern of missing answers."""


def tiny_classes(sizes: Floats, partition: Ints, weighting: str) -> set[int]:
    """The classes that are too small to be anonymous. Sampling weights hide nobody."""
    if weighting == "survey":
        heads = np.bincount(partition, minlength=len(sizes))
        sizes = np.where(heads > 0, heads, sizes)
    return set(np.flatnonzero(sizes < FEWEST_IN_A_CELL - 0.5).tolist())
