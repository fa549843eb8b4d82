"""The index of local dependence."""

from dataclasses import dataclass

import numpy as np

from partita.core.classes.model.fit import ClassFit
from partita.core.classes.selection.residuals import (
    LARGE_RESIDUAL,
    MOST_ANSWERS,
    MOST_PAIRS_KEPT,
    has_too_many_answers,
    residuals_of,
)
from partita.core.plugins.index import Index, Score, Scored


@dataclass(frozen=True)
class BivariateResidual(Index):
    """The largest bivariate residual: whether two columns are related beyond their classes.

        bvr = Σ (o − e)²/e / ((r − 1)(c − 1))

    o is two items' r × c cross-table among the n who answered both, and e the table expected if
    they were independent within each class. Numeric columns are standardised within the classes:
    two give n times their squared correlation, and one with an item n times the share of its
    variance that the item explains, over c − 1. A pair that is locally dependent draws extra
    classes. The residual follows no χ² distribution, so the usual 3.84 is no test. `bvr_p` is one:
    it comes from samples of the fitted model, and allows for the number of pairs.
    Vermunt and Magidson (2005); Oberski, van Kollenburg and Vermunt (2013).
    """

    name = "bvr"
    better = "lower"

    def of_fit(self, fit: ClassFit) -> Scored:
        if has_too_many_answers(fit.table):
            return Score(why_undefined=f"The columns have more than {MOST_ANSWERS:,} categories.")
        residuals = residuals_of(fit)
        if not len(values := residuals.values):
            return None
        largest = [residuals.row(at) for at in np.argsort(-values, kind="stable")[:MOST_PAIRS_KEPT]]
        details = {"pairs": len(values), "large": int((values > LARGE_RESIDUAL).sum())}
        return Score(float(values.max()), details=details, artifact=largest)
