"""Samples that are simulated from a fit, with the gaps, weights and covariates of the data."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from partita.core.classes.model.fit import ClassFit
from partita.core.data.table import Table


class SimulatedFit(ClassFit):
    """A fit beside a table that was drawn from a model, and so is coded for it already."""

    @cached_property
    def table(self) -> Table:
        return self.source


def respondents(fit: ClassFit) -> Table:
    """The modelled table with a row for each respondent, as a template for simulated samples."""
    if fit.source.weighting != "survey":
        return fit.patterns.table.unfolded()
    return fit.table if fit.table.unit == "row" else fit.patterns.table


def some_respondents(fit: ClassFit, most: int, rng: np.random.Generator) -> Table:
    """`respondents`, or a random `most` of them where there are more, unless they are clustered."""
    if fit.n <= most or fit.table.unit == "cluster":
        return respondents(fit)
    if fit.table.unit == "person":
        drawn = rng.permutation(len(fit.units.weights)) < most
        return fit.patterns.table.take(drawn[fit.units.of_row])
    if fit.source.weighting == "survey":
        return fit.table.take(rng.choice(fit.table.rows, most, replace=False))
    patterns = fit.patterns.table
    counts = rng.multinomial(most, patterns.weights / patterns.weights.sum())
    return replace(patterns, weights=counts.astype(np.float64)).unfolded()
