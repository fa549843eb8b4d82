"""Which variables of a cluster are reversed: the signs of their first principal component."""

from collections.abc import Callable, Sequence

import numpy as np

from partita.core.data.table import Column
from partita.core.numerics.arrays import Floats, Ints
from partita.core.reading.contents import is_unordered
from partita.core.trees.similarity.products import SharedSums, unit_deviations

_MOST_STEPS = 200
_SETTLED = 1e-7


def directions_of_columns(columns: Sequence[Column], weights: Floats) -> Ints:
    """−1 for each reversed column, else 1.

    A missing cell counts as the mean. Categories without an order have no direction.
    """
    values = np.array([column.numbers() * (not is_unordered(column)) for column in columns])
    unit = unit_deviations(SharedSums(values, np.isnan(values), weights).values, weights)
    return leading_signs(lambda v: unit @ (v @ unit), [column.name for column in columns])


def leading_signs(multiply: Callable[[Floats], Floats], names: Sequence[str]) -> Ints:
    """The signs of a matrix's first eigenvector. Most are positive, or else the first name's."""
    rank = np.argsort(np.argsort(names))
    vector = np.random.default_rng(0).normal(size=len(names))[rank]
    for _ in range(_MOST_STEPS):
        previous, vector = vector, multiply(vector)
        vector /= np.linalg.norm(vector) or 1
        if np.abs(vector - previous).max() < _SETTLED:
            break
    signs = np.sign(vector) * (np.abs(vector) > _SETTLED)
    majority = signs.sum() or signs[np.where(signs, rank, len(rank)).argmin()]
    return np.where(signs * majority < 0, -1, 1)
