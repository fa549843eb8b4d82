"""Correlations of mid-ranks."""

from collections.abc import Sequence

import numpy as np

from partita.core.data.table import Column
from partita.core.numerics.arrays import Bools, Floats, Ints
from partita.core.numerics.kernels import kernel
from partita.core.numerics.parallel import parallel_map
from partita.core.trees.similarity.pairs import pair_count
from partita.core.trees.similarity.products import correlations
from partita.plugins.coefficients.codes import dense_codes


def rank_correlations(columns: Sequence[Column], weights: Floats, *, absolute: bool) -> Floats:
    """Spearman's coefficient. With missing cells, each pair ranks its own shared rows."""
    codes, sizes = dense_codes(columns)
    ranks = np.array([_mid_ranks(column, weights) for column in codes])
    r = correlations(ranks, weights)
    complete, p = np.logical_and.reduce(codes, axis=1), len(codes)

    def rank_again(first: int) -> None:
        row = r[pair_count(p) - pair_count(p - first) :]
        _pairwise(codes, sizes, complete, weights, first, row)

    if not complete.all():
        parallel_map(rank_again, range(p - 1))
    return np.abs(r, out=r) if absolute else r


def _mid_ranks(codes: Ints, weights: Floats) -> Floats:
    counts = np.bincount(codes, weights)
    return np.asarray((counts.cumsum() - counts / 2)[codes])


@kernel
def _pairwise(
    codes: Ints, sizes: Ints, complete: Bools, weights: Floats, first: int, r: Floats
) -> None:
    """Correct r of `first` with each later variable, where either has gaps. O(n) for a pair."""
    x = codes[first]
    of_x, of_y = np.empty(sizes[first] + 1), np.empty(sizes.max() + 1)
    for second in range(first + 1, len(codes)):
        if complete[first] and complete[second]:
            continue
        y = codes[second]
        of_x[:] = 0.0
        of_y[: sizes[second] + 1] = 0.0
        for row in range(len(x)):
            weight = weights[row] * ((x[row] != 0) & (y[row] != 0))
            of_x[x[row]] += weight
            of_y[y[row]] += weight
        spread = _centre_ranks(of_x, sizes[first]) * _centre_ranks(of_y, sizes[second])
        product = 0.0
        for row in range(len(x)):
            product += weights[row] * of_x[x[row]] * of_y[y[row]]
        value = product / np.sqrt(spread) if spread > 0 else 0.0
        r[second - first - 1] = min(1.0, max(-1.0, value))


@kernel
def _centre_ranks(counts: Floats, size: int) -> float:
    """Turn each code's count into its centred mid-rank; return the sum of squares."""
    total = below = squares = 0.0
    for code in range(1, size + 1):
        total += counts[code]
    for code in range(1, size + 1):
        count = counts[code]
        counts[code] = below + (count - total) / 2
        squares += count * counts[code] * counts[code]
        below += count
    return squares
