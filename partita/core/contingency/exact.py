"""Fisher's exact test of a two-way table (for more than 2 × 2, Freeman and Halton's)."""

import numpy as np

from partita.core.arrays import Floats, Ints
from partita.core.parallel import checkpoint

MOST_PARTIAL_TABLES = 1_500_000
DRAWS = 20_000
_EQUAL = 1e-7
_CELLS_IN_A_BATCH = 1_000_000


def fisher_p(counts: Ints) -> float | None:
    """The probability of the tables with these margins that are no likelier than this one.

    Columns are filled one at a time, for all partial tables at once. Those that leave the same
    row totals and are equally likely are merged. None if there are too many.
    """
    counts = counts.T if counts.shape[0] > counts.shape[1] else counts
    left = np.sort(counts.sum(axis=1))[None]
    logs, tables = np.zeros(1), np.ones(1)
    budget = MOST_PARTIAL_TABLES * 4 // max(len(counts), 4)
    for column, total in enumerate(np.sort(counts.sum(axis=0))[:-1]):
        if column:
            left, logs, tables = _merged(left, logs, tables)
        due = np.full(len(left), total)
        for row in range(len(counts)):
            checkpoint()
            fewest = np.maximum(due - left[:, row + 1 :].sum(axis=1), 0)
            choices = np.minimum(due, left[:, row]) - fewest + 1
            if choices.sum() > budget:
                return None
            parent = np.repeat(np.arange(len(left)), choices)
            cell = np.arange(len(parent)) + (fewest + choices - choices.cumsum())[parent]
            left, due, tables = left[parent], due[parent] - cell, tables[parent]
            left[:, row] -= cell
            logs = logs[parent] - _log_factorial(cell)
    logs -= _log_factorial(left).sum(axis=1)
    masses = tables * np.exp(logs - logs.max())
    as_rare = logs <= _EQUAL - _log_factorial(counts).sum()
    return min(1.0, float(masses[as_rare].sum() / masses.sum()))


def sampled_fisher_p(counts: Ints, rng: np.random.Generator) -> float:
    """The same from DRAWS random tables, counting the observed one too."""
    from scipy.stats import random_table

    null = random_table(np.sort(counts.sum(axis=1)), np.sort(counts.sum(axis=0)), seed=rng)
    observed, batch, as_rare = _log_factorial(counts).sum(), _CELLS_IN_A_BATCH // counts.size, 1
    for start in range(0, DRAWS, batch):
        checkpoint()
        drawn = null.rvs(min(batch, DRAWS - start))
        as_rare += int((_log_factorial(drawn).sum(axis=(1, 2)) >= observed - _EQUAL).sum())
    return as_rare / (DRAWS + 1)


def _merged(left: Ints, logs: Floats, tables: Floats) -> tuple[Ints, Floats, Floats]:
    left = np.sort(left, axis=1)
    order = np.lexsort([logs, *left.T])
    left, logs = left[order], logs[order]
    new = np.diff(left, axis=0).any(axis=1) | (np.diff(logs) > _EQUAL / 1000)
    starts = np.flatnonzero(np.r_[True, new])
    return left[starts], logs[starts], np.add.reduceat(tables[order], starts)


def _log_factorial(counts: Ints) -> Floats:
    from scipy.special import gammaln

    if counts.max() < counts.size:
        return np.asarray(gammaln(np.arange(counts.max() + 1) + 1.0)[counts])
    return np.asarray(gammaln(counts + 1.0))
