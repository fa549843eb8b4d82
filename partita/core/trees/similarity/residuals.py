"""Pearson residuals of a frequency table.

Where totals are unequal, the large columns are alike even in noise, and trees of noise reach
nearly the highest `stat` there is. Residuals from independence show only the association.
"""

import numpy as np

from partita.core.numerics.arrays import Floats
from partita.core.trees.similarity.pairs import condensed, ratio

_FILLING_ROUNDS = 50


def expected_counts(counts: Floats) -> Floats:
    return ratio(np.outer(counts.sum(axis=1), counts.sum(axis=0)), counts.sum())


def with_blanks_filled(counts: Floats) -> Floats:
    """Fill each blank cell with its expected count under independence."""
    blank, filled = np.isnan(counts), np.nan_to_num(counts)
    for _ in range(_FILLING_ROUNDS if blank.any() else 0):
        filled[blank] = expected_counts(filled)[blank]
    return filled


def residual_cosines(counts: Floats) -> Floats:
    """For each pair of rows, the cosine of their Pearson residuals, to 10 decimals."""
    filled = with_blanks_filled(counts)
    expected = expected_counts(filled)
    unit = np.where(np.isnan(counts), 0, ratio(filled - expected, np.sqrt(expected)))
    unit = ratio(unit, np.linalg.norm(unit, axis=1, keepdims=True))
    return condensed(len(unit), lambda a, b: np.round(unit[a] @ unit[b].T, 10))
