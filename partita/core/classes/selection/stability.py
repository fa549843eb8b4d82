"""The follow-up that asks whether the classes come back in resamples of the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from partita.core.classes.estimation.refit import refit, resampled_weights
from partita.core.classes.estimation.spec import ClassSpec
from partita.core.data.table import Table
from partita.core.experiment.run import Outcome
from partita.core.experiment.scoring import score_all
from partita.core.experiment.spec import Spec
from partita.core.numerics.agreement import crosstab
from partita.core.numerics.arrays import Floats
from partita.core.numerics.parallel import parallel_map
from partita.core.plugins.index import Index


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
        fit = self.fitted.restored(table, needed[0])
        sampling = fit.sampling(self.group)

        def compare(resample: int) -> Floats:
            rng = self.rng(resample)
            weights = resampled_weights(fit, sampling, rng)
            again = refit(fit, weights, rng)
            return crosstab(fit.pattern_labels, again.pattern_labels, weights, fit.k)

        crosstabs = np.array(parallel_map(compare, range(self.bootstrap), is_progress=True))
        counted = Outcome(metrics={"n_resamples": self.bootstrap})
        return counted | score_all(self.indices, lambda index: index.of_resamples(crosstabs))
