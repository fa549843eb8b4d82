"""Frequencies and sampling weights."""

import re
from collections.abc import Collection, Sequence
from math import comb, prod

import numpy as np

from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Bools, Floats
from partita.core.reading.derived import follows_from_frequencies
from partita.core.reading.kinds import MOST_CODES, natural_kind
from partita.core.reading.loading import LoadedInput
from partita.core.reading.notes import Notes
from partita.core.reading.raw_columns import Cells, numeral
from partita.core.reading.roles import is_id_name

_LARGEST = 1e15
# Where this many pairs of equal rows are expected, finding none has a chance of about exp(-10).
_EQUAL_PAIRS = 10
_FREQUENCY_NAME = re.compile(
    r"_?(counts?|n([_.]?(obs|cases))?|fr[eé][qc](s|u[eê]nc(y|ies|e|ia))?|fweight|anzahl|häufigkeit|effectifs?)[_.]?",
    re.IGNORECASE,
)


def frequency_column(loaded: LoadedInput, settled: Collection[str | None]) -> str | None:
    """The counts in a table of answer patterns. Any other column named like counts stops.

    The `settled` columns are those whose role the user has stated.
    """
    for name in filter(_FREQUENCY_NAME.fullmatch, loaded.raw):
        if name in settled or name == loaded.declared_id():
            continue
        cells = loaded.answers(name, Notes())
        if cells.words or (cells.numbers < 0).any() or not (cells.numbers >= 2).any():
            continue
        # Sums of weights need not be whole, but an N with decimals is a score.
        if len(name) == 1 and not cells.is_whole:
            continue
        # R writes its row names as a first column without a name.
        others = [
            each
            for other, each in loaded.raw.items()
            if other not in (name, "column 1") and not follows_from_frequencies(loaded, other, name)
        ]
        if not _are_patterns(others):
            raise InputError(
                f"Column {name!r} may say how many respondents each row stands for, or be an "
                f"answer. Give {option('weight', name)} for frequencies, "
                f"{option('type', {name: natural_kind(cells)})} for an answer, or "
                f"{option('exclude', name)}."
            )
        loaded.notes.add(
            f"Each row is a different set of answers, so {name} is taken for its frequency "
            f"({option('exclude')} or {option('type')} undoes that)."
        )
        return name
    return None


def _are_patterns(columns: Sequence[Cells]) -> bool:
    """Whether the rows all differ, and are every combination or too many to differ by chance."""
    if any(c.codes is None or c.distinct > MOST_CODES or is_id_name(c.name) for c in columns):
        return False
    counts = [np.unique(cells.positions, return_counts=True)[1] for cells in columns]
    if sum(len(each) > 1 for each in counts) < 2:
        return False
    rows = columns[0].rows
    equal_pairs = comb(rows, 2) * prod(((each / rows) ** 2).sum() for each in counts)
    if prod(map(len, counts)) != rows and equal_pairs < _EQUAL_PAIRS:
        return False
    return bool(np.unique([cells.positions for cells in columns], axis=1).shape[1] == rows)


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
            f"{option('weight')} takes whole frequencies, but column {cells.name!r}, data row "
            f"{row + 1:,} holds {numeral(weights[row])}. For sampling weights, use "
            f"{option('survey_weight')}."
        )
    if not weights.any():
        raise InputError(f"Every weight in {cells.name!r} is zero. At least one must be above 0.")
    return weights


def rescaled(weights: Floats) -> Floats:
    """Sampling weights whose sum is the number of respondents."""
    return np.asarray(weights * (np.count_nonzero(weights) / weights.sum()))
