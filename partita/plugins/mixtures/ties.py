"""Classes that are there for the respondents who share one value, such as a scale's midpoint."""

import numpy as np

from partita.core.numerics.arrays import Floats
from partita.plugins.mixtures.encoding import Encoding

_NARROW = 0.3
"""A class's standard deviation over the column's."""
_FEWEST_TIED = 5
_COMMON = 0.05
"""Of the tied respondents. Rarer values, such as means of fewer items, do not mark the steps."""
_ABOUT_A_STEP = 1.25
"""A class with a larger standard deviation, in steps, is not held by one value."""
_CORE, _REACH = 2, 5
"""Standard deviations from a class's mean."""
_CROWDED = 0.15
"""Respondents in reach outside the core, for each inside. A normal class alone has 0.05."""
_NEARLY_ALL = 0.75


def any_sits_on_ties(coded: Encoding, means: Floats, sds: Floats) -> bool:
    """Whether any class does, in any column. Both arrays are (k, normal columns)."""
    narrow = np.argwhere(sds < _NARROW * coded.scales)
    return any(_sits_on_ties(coded.tallies[j], means[c, j], sds[c, j]) for c, j in narrow)


def _sits_on_ties(tally: tuple[Floats, Floats], mean: float, sd: float) -> bool:
    """One value holds nearly all that it covers; or most, with no gap between it and the rest."""
    values, weights = tally
    core = np.where(np.abs(values - mean) < _CORE * sd, weights, 0)
    tied, inside = core.max(), core.sum()
    if tied <= max(_FEWEST_TIED, inside / 2):
        return False
    steps = np.abs(values - values[core.argmax()])[weights > _COMMON * tied]
    if sd > _ABOUT_A_STEP * steps[steps > 0].min(initial=np.inf):
        return False
    in_reach = weights[np.abs(values - mean) < _REACH * sd].sum()
    return bool(in_reach > (1 + _CROWDED) * inside or tied > _NEARLY_ALL * in_reach)
