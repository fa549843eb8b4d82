"""Whether a table holds counts or abundances, told by its values alone."""

import numpy as np

from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats
from partita.core.reading.contents import holds_counts, identifies_respondents

_SPARSE = 1 / 3
_STEADY, _SPREAD = 0.45, 0.65
"""Median coefficients of variation: scores lie under the first, and counts above the second."""
_OPEN_ENDED, _RARE = 2 / 3, 0.005
_TOP_OF_SLIDERS, _NEAR_TOP = 100, 90


def holds_abundances(table: Table) -> bool | None:
    """True for counts or abundances, False for answers or measurements, None if it cannot be told.

    Counts have no ceiling at which answers pile up, and they vary about as much as their size.
    """
    return table.shared.get("abundances", None, lambda: _holds_abundances(table))


def _holds_abundances(table: Table) -> bool | None:
    is_whole = holds_counts(table)
    if not (is_whole or _holds_amounts(table)):
        return False
    values = table.numbers()
    tops = np.nanmax(values, axis=0)
    is_sparse = np.mean(values == 0) >= _SPARSE
    if not is_whole:
        return bool(is_sparse and _is_open_ended(values, tops))
    if tops.max() <= _TOP_OF_SLIDERS and np.median(tops) >= _NEAR_TOP:
        return False
    spread = np.median(np.nanstd(values, axis=0) / np.maximum(np.nanmean(values, axis=0), 1e-9))
    if spread < _STEADY:
        return False
    if not _is_open_ended(values, tops):
        return None if is_sparse else False
    if is_sparse or (spread >= _SPREAD and not identifies_respondents(table)):
        return True
    return None


def _holds_amounts(table: Table) -> bool:
    """Whether it holds numbers from 0, of which some are fractions, and most columns have a 0."""
    if table.weighting != "none" or any(c.categories and not c.scores for c in table.columns):
        return False
    lows = np.array([np.fmin.reduce(column.numbers()) for column in table.columns])
    if not (lows >= 0).all() or np.mean(lows == 0) < 0.5:
        return False
    return any(np.nan_to_num(column.numbers() % 1).any() for column in table.columns)


def _is_open_ended(values: Floats, tops: Floats) -> bool:
    at_top = (values == tops).sum(axis=0)
    return bool(np.mean(at_top <= max(2, _RARE * len(values))) >= _OPEN_ENDED)
