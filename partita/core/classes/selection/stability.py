"""The follow-up that asks whether the classes come back in resamples of the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from partita.core.classes.estimation.em import LANES
from partita.core.classes.estimation.search import Search
from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.model.fit import ClassFit
from partita.core.data.sampling import Sampling
from partita.core.data.table import Table
from partita.core.experiment.run import Outcome
from partita.core.experiment.spec import Spec
from partita.core.numerics.agreement import crosstab
from partita.core.numerics.arrays import Floats
from partita.core.numerics.parallel import parallel_map
from partita.core.plugins.index import Index, score_all

_TOL = 1e-8
"""For each respondent. Finer steps no longer move anybody to another class."""


@dataclass(frozen=True, kw_only=True)
class StabilitySpec(Spec):
    """Each resample is fitted anew, and its classes are crossed with the full data's."""

    analysis = "classes.stability"

    fitted: ClassSpec
    bootstrap: int
    indices: tuple[Index, ...]
    group: str | None = None
    """Whole groups of this column are drawn, instead of respondents."""

    @property
    def needs(self) -> tuple[Spec, ...]:
        return (self.fitted,)

    def compute(self, table: Table, needed: Sequence[Outcome]) -> Outcome:
        fit = ClassFit.of_outcome(table, self.fitted.model, needed[0])
        sampling = Sampling.of(table, self.group)

        def compare(resample: int) -> Floats:
            rng = self.rng(resample)
            weights = resampled_weights(fit, sampling, rng)
            again = refit(fit, weights, rng)
            return crosstab(fit.pattern_labels, again.pattern_labels, weights, fit.k)

        crosstabs = np.array(parallel_map(compare, range(self.bootstrap), is_progress=True))
        counted = Outcome(metrics={"n_resamples": self.bootstrap})
        return counted | score_all(self.indices, lambda index: index.of_resamples(crosstabs))


def resampled_weights(fit: ClassFit, sampling: Sampling, rng: np.random.Generator) -> Floats:
    """The weight of each distinct row in a resample."""
    if not sampling.is_simple:
        return fit.by_pattern(sampling.resample(rng))
    counts = fit.patterns.table.weights
    return rng.multinomial(fit.n, counts / counts.sum()).astype(np.float64)


def refit(fit: ClassFit, weights: Floats, rng: np.random.Generator) -> ClassFit:
    """The best fit under new weights, applied to all rows.

    The full data's solution is one start among random ones: alone it would overstate
    stability, and without it a search that misses the maximum would understate it.
    """
    searched, parameters = fit.searchable()
    search = Search(searched, fit.patterns.table, weights, fit.k, rng)
    starts = search.random_starts(LANES)
    starts[0] = search.near(fit.shares, parameters, starts[0])
    search.race(starts, _TOL * fit.n)
    return ClassFit.found(fit.source, searched, *search.solution())
