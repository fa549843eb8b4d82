"""How far two partitions agree. All works on cross-tables, so labels need no matching.

Cross-tables may be stacked: the last two axes are the two partitions.
"""

import numpy as np

from partita.core.numerics.arrays import Floats, Ints


def crosstab(
    first: Ints, second: Ints, weights: Floats | None = None, size: int | None = None
) -> Floats:
    """Counts by pair of labels, which count from 0. `size` makes the table that square."""
    rows, columns = size or int(first.max()) + 1, size or int(second.max()) + 1
    cells = first.astype(np.intp) * columns + second
    return np.bincount(cells, weights, rows * columns).reshape(rows, columns).astype(np.float64)


def adjusted_rand(table: Floats) -> Floats:
    """Hubert and Arabie's (1985) index: 1 for equal partitions, 0 on average by chance."""
    return adjusted_rand_of_pairs(*_pairs_together(table))


def adjusted_rand_of_labels(first: Ints, second: Ints) -> float:
    return float(adjusted_rand(crosstab(first, second)))


def adjusted_rand_of_pairs(both: Floats, first: Floats, second: Floats, every: Floats) -> Floats:
    """From the pairs together in both partitions, in the first, in the second, and all pairs."""
    chance = _ratio(first * second, every)
    return _ratio(both - chance, (first + second) / 2 - chance)


def pair_jaccard(table: Floats) -> Floats:
    """Of the pairs that either partition puts together, the share that both do."""
    return jaccard_of_pairs(*_pairs_together(table)[:3])


def jaccard_of_pairs(both: Floats, first: Floats, second: Floats) -> Floats:
    return _ratio(both, first + second - both)


def overlaps(crosstabs: Floats) -> Floats:
    """For each row and column of (…, k, k) counts, the share in both of those in either."""
    either = crosstabs.sum(-1, keepdims=True) + crosstabs.sum(-2, keepdims=True) - crosstabs
    return np.asarray(crosstabs / np.where(either > 0, either, 1))


def _pairs_together(table: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    def pairs(counts: Floats) -> Floats:
        # A weighted count below 1 holds no pair.
        return np.maximum(counts * (counts - 1) / 2, 0)

    return (
        pairs(table).sum((-2, -1)),
        pairs(table.sum(-1)).sum(-1),
        pairs(table.sum(-2)).sum(-1),
        pairs(table.sum((-2, -1))),
    )


def _ratio(top: Floats, bottom: Floats) -> Floats:
    """Divide, with 0/0 = 1: it arises only where both partitions are the same trivial one."""
    defined = np.abs(bottom) > 1e-9 * np.maximum(np.abs(top), 1)
    return np.where(defined, top / np.where(defined, bottom, 1), 1.0)


def clusters_of(partition: Ints) -> list[Ints]:
    """The positions in each cluster."""
    return np.split(np.argsort(partition, kind="stable"), np.cumsum(np.bincount(partition))[:-1])
