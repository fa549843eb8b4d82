"""The nested models of several groups, from one model for all to a model for each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from partita.core.classes.estimation.search import default_tol
from partita.core.classes.estimation.separate import search_for
from partita.core.classes.model.fit import ClassFit
from partita.core.classes.model.groups import NONE, Grouped
from partita.core.classes.model.latent import LatentModel
from partita.core.classes.model.layout import Solution
from partita.core.classes.model.structure import Structure
from partita.core.classes.selection.simulated import SimulatedFit
from partita.core.data.table import Table
from partita.core.numerics.lanes import LANES

_TOL = 1e-8
"""For each respondent, in fits that are only compared."""


@dataclass(frozen=True, eq=False)
class NestedFit:
    """One of the nested models. All have the same family, k and patterns."""

    fit: ClassFit
    is_sound: bool = True

    @cached_property
    def n_params(self) -> int:
        return self.fit.n_params

    def next(self, structure: Structure, rng: np.random.Generator, starts: int | None) -> NestedFit:
        """Another model, from this one's classes and so many random starts, or a whole search."""
        fit = self.fit
        estimate = fit.estimate._replace(structure=structure)
        model = LatentModel(estimate.family, structure, fit.patterns.table, fit.k)
        search = search_for(model, model.units.weights, rng)
        tol = _TOL * fit.n if starts is not None else default_tol(fit.n)
        search.race(search.starts_near(self._carried(model, rng), 1 + (starts or 0)), tol)
        if starts is None:
            search.run_until_sure(tol)
        solution, shares = search.solution()
        found = SimulatedFit(fit.table, estimate._replace(solution=solution, shares=shares))
        return NestedFit(found, search.best.converged and not search.best.degenerate)

    def _carried(self, model: LatentModel, rng: np.random.Generator) -> Solution:
        """The other model's M-step from these posteriors. If it is larger, it fits no worse."""
        start = model.start(rng)
        if [b.shape for b in model.layout.blocks] == [
            b.shape for b in self.fit.latent.layout.blocks
        ]:
            start = start._replace(structure=self.fit.solution.structure)
        return model.update(start, self.fit.expected, model.units.weights)

    def simulated_gain(self, larger: Structure, template: Table, rng: np.random.Generator) -> float:
        """Twice what the larger model gains on a sample from this one; NaN if a fit is unsound."""
        fit = self.fit
        sample = NestedFit(SimulatedFit(fit.latent.draw(fit.solution, template, rng), fit.estimate))
        null = sample.next(fit.estimate.structure, rng, 0)
        other = null.next(larger, rng, 2 * LANES - 1)
        return gain(null, other) if null.is_sound and other.is_sound else np.nan


def gain(smaller: NestedFit, larger: NestedFit) -> float:
    return max(0.0, 2 * (larger.fit.loglik - smaller.fit.loglik))


def freeable(table: Table, by: str, taken: Sequence[str] = ()) -> list[str]:
    """The items that every group answered. Of any other, some parameters would have no data."""
    groups = table.column(by).values
    count = len(np.unique(groups))
    answered = (c.name for c in table.columns if len(np.unique(groups[c.answered()])) == count)
    return [name for name in answered if name not in taken]


def without_invariance(structure: Grouped, table: Table) -> Grouped:
    """The structure that frees every item that can be freed."""
    items = freeable(table, structure.by, structure.regressed_items)
    return replace(structure, invariance=NONE, free=() if items == table.names else tuple(items))
