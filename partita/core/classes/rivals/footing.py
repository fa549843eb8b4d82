"""Making a fit comparable with models of its items alone."""

import numpy as np

from partita.core.classes.estimation.refit import refit
from partita.core.classes.model.fit import ClassFit, Estimate, narrowed
from partita.core.classes.model.layout import Solution
from partita.core.classes.model.shares import Shares
from partita.core.data.table import Table

_REDUNDANT = 1e-4
"""The share of a measurement's variance that the others leave, where it is made from them."""


def on_equal_footing(fit: ClassFit, rng: np.random.Generator) -> ClassFit:
    """The fit itself, or else its classes fitted again without covariates or redundant columns.

    Covariates would add to the classes' likelihood alone. A total beside its parts would add
    without bound to that of a correlated normal.
    """
    redundant = redundant_measurements(fit.table)
    names = tuple(name for name in fit.source.names if name not in redundant)
    if isinstance(fit.estimate.structure, Shares) and not redundant:
        return fit
    solution = Solution({"shares": fit.shares}, fit.parameters)
    estimate = Estimate(fit.model, Shares(), solution, fit.shares, (), names)
    plain = ClassFit(narrowed(fit.source, list(names)), estimate)
    if redundant:
        table, members = plain.patterns.table, fit.posteriors.T * fit.source.weights
        counts = np.column_stack([plain.by_pattern(each) for each in members])
        family = fit.model.update(table, counts, fit.model.start(table, fit.k, rng))
        plain = plain.at(Solution(solution.structure, family), fit.shares)
    return refit(plain, plain.patterns.table.weights, rng)


def redundant_measurements(table: Table) -> list[str]:
    """Those that follow linearly from earlier ones, among the rows that have them all."""
    measured = [column for column in table.columns if column.kind == "continuous"]
    if len(measured) < 2:
        return []
    values = np.column_stack([column.values for column in measured])
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) <= 2 * len(measured):
        return []
    left, found = np.cov(values.T), []
    for at, variance in enumerate(left.diagonal().copy()):
        if left[at, at] > _REDUNDANT * variance:
            left -= np.outer(left[at], left[at]) / left[at, at]
        elif at:
            found.append(measured[at].name)
    return found
