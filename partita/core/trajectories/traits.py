"""How sweeps and comparisons treat trajectories."""

from collections.abc import Mapping
from typing import ClassVar

from partita.core.classes.traits import ClassTraits
from partita.core.experiment.metrics import Better


class TrajectoryTraits(ClassTraits):
    judged_by: ClassVar[Mapping[str, Better]] = {"bic": "lower", "stability_ari": "higher"}


TRAITS = TrajectoryTraits()
