"""The model against the table of answer patterns."""

import math
from dataclasses import dataclass

import numpy as np

from partita.core.classes.model.fit import ClassFit
from partita.core.classes.selection.goodness import g2, has_pattern_table, pattern_counts
from partita.core.numerics.arrays import Floats
from partita.core.plugins.index import Index, Score, Scored

_LARGEST_EXACT = 2**53


class _AgainstPatterns(Index):
    def statistic(self, fit: ClassFit, observed: Floats, log_expected: Floats) -> Scored:
        raise NotImplementedError

    def of_fit(self, fit: ClassFit) -> Scored:
        if not has_pattern_table(fit):
            return None
        observed, log_expected = pattern_counts(fit)
        if not len(observed):
            return Score(why_undefined="Nobody answered every item.")
        return self.statistic(fit, observed, log_expected)


@dataclass(frozen=True)
class G2(_AgainstPatterns):
    """The likelihood-ratio statistic 2 Σ o ln(o/e) over the patterns of answers.

    o is how many respondents gave a pattern of answers, and e how many the model expects.
    It uses the respondents who answered every item. It follows χ² on `df` degrees of freedom
    only where most patterns are expected several times, which takes few items. `g2_p` comes
    from samples of the fitted model instead (Langeheine, Pannekoek and van de Pol, 1996).
    """

    name = "g2"

    def statistic(self, fit: ClassFit, observed: Floats, log_expected: Floats) -> float:
        return g2(observed, log_expected)


@dataclass(frozen=True)
class Chi2(_AgainstPatterns):
    """Pearson's statistic Σ (o − e)²/e over all possible patterns, for complete respondents.

    o is how many respondents gave a pattern of answers, and e how many the model expects.
    Rare patterns make it explode, so it suits only few items.
    """

    name = "chi2"

    def statistic(self, fit: ClassFit, observed: Floats, log_expected: Floats) -> Score:
        # Σ (o − e)²/e = Σ o²/e − n, so the patterns that nobody gave need no listing.
        with np.errstate(over="ignore"):
            value = float(observed**2 @ np.exp(-log_expected) - observed.sum())
        return Score(value, why_undefined="An expected count is too small to divide by.")


@dataclass(frozen=True)
class DegreesOfFreedom(_AgainstPatterns):
    """The number of possible patterns, less 1, less the number of free parameters.

    Below 0 the model cannot be identified; above 0 it still may not be.
    """

    name = "df"

    def statistic(self, fit: ClassFit, observed: Floats, log_expected: Floats) -> Score:
        cells = math.prod(len(column.categories) for column in fit.table.columns)
        if cells > _LARGEST_EXACT:
            return Score(why_undefined="There are too many possible patterns to count exactly.")
        return Score(cells - 1 - fit.n_params)
