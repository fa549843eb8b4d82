"""The similarities of many resamples, each a new weight for every row."""

from dataclasses import replace

import numpy as np

from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats
from partita.core.numerics.parallel import checkpoint
from partita.core.trees.similarity.coefficient import Coefficient, similarity_of


def resampled(
    table: Table, coefficient: Coefficient, weights: Floats, scale: str, seed: int = 0
) -> Floats:
    """(resamples, pairs) distances on the raw scale, else link z, from (resamples, rows) weights.

    Weights may be 0. A variable that is constant in a resample shows no association there.
    """
    at_once = similarity_of(table, coefficient, seed=seed).under_weights(weights, scale)
    if at_once is not None:
        return at_once

    def one(row_weights: Floats) -> Floats:
        checkpoint()
        similarity = coefficient.similarity(replace(table, weights=row_weights), seed)
        return similarity.distances() if scale == "raw" else similarity.link_z(scale)

    return np.array([one(row) for row in weights.astype(np.float64)])
