"""How sweeps and comparisons treat trees."""

from collections.abc import Mapping
from typing import ClassVar

from partita.core.experiment.metrics import Better
from partita.core.experiment.run import Conclusion, Run
from partita.core.experiment.traits import Traits
from partita.core.trees.conclusion import NONE


class TreeTraits(Traits):
    judged_by: ClassVar[Mapping[str, Better]] = {"stat": "higher", "sd": "lower"}

    def divides_variables(self, run: Run) -> bool:
        return run.params.get("of") != "observations"

    def holds(self, run: Run, conclusion: Conclusion) -> bool:
        return conclusion.details.get("evidence") != NONE


TRAITS = TreeTraits()
