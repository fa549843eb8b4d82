"""The model against the table of answer patterns."""

import math
from dataclasses import dataclass

import numpy as np

from partita.core.classes.model.fit import ClassFit
from partita.core.numerics.arrays import Floats
from partita.core.plugins.index import Index, Score, Scored

_LARGEST_EXACT = 2**53


class _AgainstPatterns(Index):
    def statistic(self, fit: ClassFit, observed: Floats, log_expected: Floats) -> Scored:
        raise NotImplementedError

    def of_fit(self, fit: ClassFit) -> Scored:
        table = fit.patterns.table
        if (
            table.extras
            or table.unit != "row"
            or not all(column.is_categorical for column in table.columns)
        ):
            return None
        complete = table.shared.get(
            "complete", None, lambda: np.all([c.answered() for c in table.columns], axis=0)
        )
        if not complete.any():
            return Score(why_undefined="Nobody answered every item.")
        observed = table.weights[complete]
        return self.statistic(fit, observed, fit.unit_loglik[complete] + np.log(observed.sum()))


@dataclass(frozen=True)
class G2(_AgainstPatterns):
    """The likelihood-ratio statistic 2 Σ o ln(o/e) over the patterns of answers.

    o is how many respondents gave a pattern of answers, and e how many the model expects.
    It uses the respondents who answered every item. It follows χ² on `df` degrees of freedom
    only where most patterns are expected several times, which takes few items.
    """

    name = "g2"

    def statistic(self, fit: ClassFit, observed: Floats, log_expected: Floats) -> float:
        return 2 * float(observed @ (np.log(observed) - log_expected))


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
