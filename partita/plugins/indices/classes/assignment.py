"""How surely respondents are put in their most probable class."""

from dataclasses import dataclass

import numpy as np

from partita.core.classes.model.fit import ClassFit
from partita.core.plugins.index import Index, Score, Scored


@dataclass(frozen=True)
class AveragePosterior(Index):
    """The average posterior probability of the class that a respondent is assigned to.

        avepp = (1/n) Σᵢ maxₖ tᵢₖ

    tᵢₖ is the probability that respondent i is in class k. A class's own value is the average
    over those assigned to it; 0.7 or more is the usual demand. It trusts the model, so it is
    too high where the model is wrong. Nagin (2005).
    """

    name = "avepp"
    better = "higher"
    bounds = (0.0, 1.0)

    def of_fit(self, fit: ClassFit) -> Scored:
        if fit.k == 1:
            return None
        table = fit.assigned_by_true(fit.patterns.table.weights)
        with np.errstate(invalid="ignore"):  # a class that nobody is assigned to
            by_class = table.diagonal() / table.sum(axis=1)
        return Score(float(table.trace() / table.sum()), levels=by_class)


@dataclass(frozen=True)
class ClassificationError(Index):
    """The share of respondents expected to be assigned to a class that is not their own.

        error = 1 − (1/n) Σᵢ maxₖ tᵢₖ

    tᵢₖ is the probability that respondent i is in class k. Its table shows which classes are
    mistaken for which. These errors weaken every later analysis that takes the assigned class
    for the true one. Vermunt (2010).
    """

    name = "classification_error"
    better = "lower"
    bounds = (0.0, 1.0)

    def of_fit(self, fit: ClassFit) -> Scored:
        if fit.k == 1:
            return None
        table = fit.assigned_by_true(fit.patterns.table.weights)
        return Score(float(1 - table.trace() / table.sum()), artifact=table)
