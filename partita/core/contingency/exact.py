"""Fisher's exact test of a two-way table (for more than 2 × 2, Freeman and Halton's)."""

import numpy as np

from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.parallel import checkpoint

DRAWS = 20_000
_MOST_TOTALS_HELD = 8_000_000
_EQUAL = 1e-7
_CELLS_IN_A_BATCH = 1_000_000


def fisher_p(counts: Ints) -> float | None:
    """The probability of the tables with these margins that are no likelier than this one.

    Columns are filled one at a time, for all partial tables at once. Those that leave the same
    row totals share their ways of filling the last two columns. None if there are too many.
    """
    counts = counts.T if counts.shape[0] > counts.shape[1] else counts
    *early, last, _ = np.sort(counts.sum(axis=0))
    left, logs, tables = np.sort(counts.sum(axis=1))[None], np.zeros(1), np.ones(1)
    for total in early:
        if (filled := _fillings(left, total)) is None:
            return None
        parents, left, added = filled
        left, logs, tables = _merged(left, logs[parents] + added, tables[parents])
    starts = np.flatnonzero(np.r_[True, np.diff(left, axis=0).any(axis=1)])
    if (filled := _fillings(left[starts], last)) is None:
        return None
    parents, left, added = filled
    endings = np.split(
        added - _log_factorial(left).sum(axis=1), np.flatnonzero(np.diff(parents)) + 1
    )
    observed = _EQUAL - _log_factorial(counts).sum()
    rare = everything = -np.inf
    for past, copies, ending in zip(
        np.split(logs, starts[1:]), np.split(tables, starts[1:]), endings, strict=True
    ):
        below = np.r_[0, (copies * np.exp(past - past[-1])).cumsum()]
        masses, scale = np.exp(ending - ending.max()), past[-1] + ending.max()
        if (mass := masses @ below[past.searchsorted(observed - ending, "right")]) > 0:
            rare = np.logaddexp(rare, scale + np.log(mass))
        everything = np.logaddexp(everything, scale + np.log(masses.sum() * below[-1]))
    return min(1.0, float(np.exp(rare - everything)))


def _fillings(left: Ints, total: int) -> tuple[Ints, Ints, Floats] | None:
    """Enumerate each partial table's next columns: whose it is, what it leaves, −Σ log cell!."""
    parents, logs, due = np.arange(len(left)), np.zeros(len(left)), np.full(len(left), total)
    for row in range(left.shape[1]):
        checkpoint()
        fewest = np.maximum(due - left[:, row + 1 :].sum(axis=1), 0)
        choices = np.minimum(due, left[:, row]) - fewest + 1
        if choices.sum() * left.shape[1] > _MOST_TOTALS_HELD:
            return None
        owner = np.repeat(np.arange(len(left)), choices)
        cell = np.arange(len(owner)) + (fewest + choices - choices.cumsum())[owner]
        parents, left, due = parents[owner], left[owner], due[owner] - cell
        left[:, row] -= cell
        logs = logs[owner] - _log_factorial(cell)
    return parents, left, logs


def sampled_fisher_p(counts: Ints, rng: np.random.Generator) -> float:
    """Estimate Fisher's p from DRAWS random tables, counting the observed one too."""
    from scipy.stats import random_table

    null = random_table(np.sort(counts.sum(axis=1)), np.sort(counts.sum(axis=0)), seed=rng)
    observed, batch, as_rare = _log_factorial(counts).sum(), _CELLS_IN_A_BATCH // counts.size, 1
    for start in range(0, DRAWS, batch):
        checkpoint()
        drawn = null.rvs(min(batch, DRAWS - start))
        as_rare += int((_log_factorial(drawn).sum(axis=(1, 2)) >= observed - _EQUAL).sum())
    return as_rare / (DRAWS + 1)


def _merged(left: Ints, logs: Floats, tables: Floats) -> tuple[Ints, Floats, Floats]:
    """Sort partial tables by the totals left and by probability, and merge those alike in both."""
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
