"""Each ordered item's mean answer by class, with its categories counted 0, 1, 2…."""

from collections.abc import Mapping

import numpy as np

from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats


def mean_weights(
    table: Table, places: Mapping[tuple[str, str], int], size: int
) -> dict[str, Floats]:
    """By item, the weights that give its mean from `size` estimates of one class.

    `places` says where among them the probability of each (item, answer) is.
    """
    found = {}
    for column in table.columns:
        answers = [(column.name, answer) for answer in column.categories]
        if column.kind == "ordinal" and len(answers) > 2 and all(a in places for a in answers):
            found[column.name] = weights = np.zeros(size)
            weights[[places[answer] for answer in answers]] = range(len(answers))
    return found
