"""Frequencies and sampling weights."""

import numpy as np

from partita.core.errors import InputError
from partita.core.numerics.arrays import Bools, Floats
from partita.core.reading.raw_columns import Cells, numeral

_LARGEST = 1e15


def weights_in(cells: Cells, needed: Bools, *, whole: bool) -> Floats:
    """The column as weights. Only the `needed` rows must have a valid one."""
    weights = np.where(needed, cells.values(), 0.0)
    for row in np.flatnonzero(~((weights >= 0) & (weights <= _LARGEST)))[:1].tolist():
        text = cells.text_in(row)
        fault = "is negative:" if weights[row] < 0 else "is not a usable number:"
        raise InputError(
            f"The weight in column {cells.name!r}, data row {row + 1:,} "
            f"{f'{fault} {text!r}' if text else 'is blank'}. Every row with answers needs a "
            "weight of 0 or more; 0 leaves the row out."
        )
    for row in np.flatnonzero(whole and weights % 1 > 0)[:1].tolist():
        raise InputError(
            f"--weight takes whole frequencies, but column {cells.name!r}, data row {row + 1:,} "
            f"holds {numeral(weights[row])}. For sampling weights, use --survey-weight."
        )
    if not weights.any():
        raise InputError(f"Every weight in {cells.name!r} is zero. At least one must be above 0.")
    return weights


def rescaled(weights: Floats) -> Floats:
    """Sampling weights whose sum is the number of respondents."""
    return np.asarray(weights * (np.count_nonzero(weights) / weights.sum()))
