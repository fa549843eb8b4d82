"""Numbering each wave's classes like the first wave's, where the items differ by wave."""

import numpy as np

from partita.core.classes.model.layout import Solution
from partita.core.classes.model.mixture import Mixture
from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats, Ints

_M_STEPS = 20
"""One is exact for most families. The others' converge in a few."""


def aligned_waves(
    family: Mixture, table: Table, wave: Ints, counts: Floats, solution: Solution
) -> Solution:
    """The same fit, with each wave's classes in the order in which their answers are most like
    the first wave's. Row i counts `counts[i, c]` times in class c."""
    from scipy.optimize import linear_sum_assignment

    profiles = [_mean_answers(table, counts * (wave == t)[:, None]) for t in range(wave.max() + 1)]
    distances = (((profiles[0][:, None] - each) ** 2).sum(axis=2) for each in profiles)
    orders = np.array([linear_sum_assignment(each)[1] for each in distances])
    if (orders == orders[0]).all():
        return solution
    moves = solution.structure["moves"]
    if len(orders) == 2:
        moves = moves[..., orders[1]]
    else:
        moves = np.array([each[np.ix_(*orders[t : t + 2])] for t, each in enumerate(moves)])
    parameters, counts = solution.family, np.take_along_axis(counts, orders[wave], axis=1)
    for _ in range(_M_STEPS):
        parameters = family.update(table, counts, parameters)
    return Solution(solution.structure | {"moves": moves}, parameters)


def _mean_answers(table: Table, counts: Floats) -> Floats:
    """For each class, the share of each category and the mean of each standardised number."""
    found = []
    for column in table.columns:
        sizes = column.answered() @ counts + 1e-200
        if column.is_categorical:
            totals = np.array([column.counts(each) for each in counts.T])
        else:
            standard = (column.values - np.nanmean(column.values)) / np.nanstd(column.values)
            totals = (np.nan_to_num(standard) @ counts)[:, None]
        found.append(totals / sizes[:, None])
    return np.hstack(found)
