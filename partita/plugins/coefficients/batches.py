"""Correlations and cosines under many weightings of the rows, as one matrix product.

Every sum is linear in the weights. So each row's terms are listed once, and weights @ terms
gives the sums of all resamples.
"""

import numpy as np

from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats
from partita.core.trees.similarity.links import standardise, two_sided
from partita.core.trees.similarity.pairs import pair_count, ratio
from partita.core.trees.similarity.products import SharedSums, correlation_of_sums

_MOST_TERMS = 8_000_000


def suits_batches(table: Table) -> bool:
    return table.rows * pair_count(len(table.columns)) <= _MOST_TERMS


class RowTerms:
    """Each row's terms in the sums behind all correlations.

    Only the rows with a gap need terms of their own for each pair's counts, sums and squares.
    """

    def __init__(self, values: Floats, *, centre: bool) -> None:
        gaps = np.isnan(values)
        sums = SharedSums(values, gaps, np.ones(values.shape[1]), centre=centre)
        first, second = self._sides = np.triu_indices(len(values), 1)
        self._gapped = np.flatnonzero(gaps.any(axis=0))
        whole = ~gaps.any(axis=0)
        x = sums.values
        self._of_all: Floats = np.vstack([whole, x * whole, x * x * whole, x[first] * x[second]])
        x, mask = x[:, self._gapped], ~gaps[:, self._gapped]
        both = mask[first] * mask[second]
        x, y = x[first] * both, x[second] * both
        self._of_gapped: Floats = np.vstack([both, x, y, x * x, y * y])
        self._p = len(values)

    def correlations(self, weights: Floats) -> tuple[Floats, Floats]:
        """(resamples, pairs) r, and the n of each."""
        n, *others = self._sums(weights)
        return correlation_of_sums(n, *others).clip(-1, 1).T.copy(), n.T

    def cosines(self, weights: Floats) -> Floats:
        *_, xx, yy, xy = self._sums(weights)
        return ratio(xy, np.sqrt(xx * yy)).clip(-1, 1).T.copy()

    def _sums(self, weights: Floats) -> list[Floats]:
        """n, Σx, Σy, Σx², Σy² and Σxy, as (pairs, resamples)."""
        weights = np.asarray(weights, np.float64)
        n, x, xx, xy = np.split(self._of_all @ weights.T, [1, 1 + self._p, 1 + 2 * self._p])
        first, second = self._sides
        sums = [n, x[first], x[second], xx[first], xx[second]]
        if len(self._gapped):
            rest = np.split(self._of_gapped @ weights.take(self._gapped, axis=1).T, len(sums))
            sums = [np.add(part, whole, out=part) for part, whole in zip(rest, sums, strict=True)]
        return [*sums, xy]


def scaled_correlations(
    terms: RowTerms, weights: Floats, scale: str, *, absolute: bool = False
) -> Floats:
    """Distances or link z of a coefficient whose z is √(n − 1) r."""
    r, n = terms.correlations(weights)
    if absolute:
        np.abs(r, out=r)
    if scale == "raw":
        return 1 - r
    if scale == "global":
        return standardise(r)
    r *= np.sqrt(np.maximum(n - 1, 0))
    return two_sided(r) if absolute else r
