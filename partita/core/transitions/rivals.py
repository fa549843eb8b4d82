"""Whether a model without classes fits a panel as well as the chain does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.model.fit import ClassFit
from partita.core.classes.rivals.contest import Contest, Entry
from partita.core.classes.rivals.footing import on_equal_footing
from partita.core.classes.rivals.spec import RivalsSpec
from partita.core.data.table import Table
from partita.core.experiment.run import Outcome
from partita.core.transitions.chain.markov import Markov
from partita.core.transitions.flows import markov_of

FEWEST_ITEMS_ALONE = 3
MOST_STEPS = 30_000
"""Of the people who are compared with the drifting trait. Of more, a sample is drawn."""
DRIFT = "one trait on which people drift"


@dataclass(frozen=True, kw_only=True)
class TransitionRivals(RivalsSpec):
    """Where one wave's items can show the classes, those meet the usual rivals on one wave of each
    person. With fewer items, the whole chain meets a trait on which people drift."""

    analysis = "classes.rivals.transitions"

    def compute(self, table: Table, needed: Sequence[Outcome]) -> Outcome:
        on = "one wave" if self._stands_alone(table) else "all waves"
        return super().compute(table, needed) | Outcome(artifacts={"compared_on": on})

    def compared(self, fit: ClassFit) -> ClassFit:
        markov, table, rng = markov_of(fit), fit.source, self.rng(3)
        steps, family = markov.steps(fit.patterns.table), fit.estimate.family
        if self._stands_alone(table):
            bounds, wave = fit.units.bounds, steps.wave[steps.of_row]
            rows = rng.integers(bounds[:-1], bounds[1:])
            if markov.invariance == "none":
                rows = np.flatnonzero(wave == np.bincount(wave).argmax())
            plain = ClassSpec(model=family, k=fit.k, seed=self.fitted.seed)
            return on_equal_footing(plain.fit(_part(table.with_extras(()), rows))[0], rng)
        simple = Markov(group=markov.group, time=markov.time, transitions=markov.transitions)
        if simple == markov and len(steps.wave) <= MOST_STEPS:
            return fit
        order = rng.permutation(len(steps.bounds) - 1)
        count = np.searchsorted(np.diff(steps.bounds)[order].cumsum(), MOST_STEPS, "right")
        rows = np.flatnonzero(np.isin(fit.units.of_row, order[:count]))
        return replace(self.fitted, structure=simple, indices=()).fit(_part(table, rows))[0]

    def rounds(self, fit: ClassFit, contest: Contest) -> Iterable[Sequence[Entry]]:
        if not isinstance(markov := fit.estimate.structure, Markov):
            return super().rounds(fit, contest)
        # It imports scipy's optimiser, which reading a store does not need.
        from partita.core.transitions.drift import fit_drift

        table = fit.patterns.table
        one = replace(self.fitted, structure=markov, k=1, indices=()).fit(fit.source)[0]
        loglik, count = fit_drift(table, markov.steps(table), by_wave=markov.by_wave)
        alike = Entry(
            model="independent waves", dimensions=0, loglik=one.loglik, n_params=one.n_params
        )
        return [[alike, Entry(model=DRIFT, dimensions=1, loglik=loglik, n_params=count)]]

    def _stands_alone(self, table: Table) -> bool:
        family = self.fitted.model
        is_enough = len(table.columns) >= FEWEST_ITEMS_ALONE
        return is_enough and family.is_identified(family.as_modelled(table), self.fitted.k)


def _part(table: Table, rows: np.ndarray) -> Table:
    part = table.take(rows)
    return replace(part, weights=part.weights / part.weights.mean())
