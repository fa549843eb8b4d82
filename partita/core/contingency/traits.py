"""How sweeps and comparisons treat log-linear models."""

from collections.abc import Hashable, Mapping
from typing import ClassVar

from partita.core.experiment.metrics import Better
from partita.core.experiment.run import Run
from partita.core.experiment.traits import Traits


class TableTraits(Traits):
    judged_by: ClassVar[Mapping[str, Better]] = {"bic": "lower", "aic": "lower"}
    chooses = "model"

    def subject(self, run: Run) -> Hashable:
        return tuple(run.spec["fields"]["ways"])


TRAITS = TableTraits()
