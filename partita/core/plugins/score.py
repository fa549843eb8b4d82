"""The result of an index."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from partita.core.numerics.arrays import Floats


@dataclass(frozen=True)
class Score:
    """An index's result where one number is not enough."""

    value: float | None = None
    levels: Floats | Sequence[float] | None = None
    """A value for each class or level of a tree: item i is class i + 1, or k = i + 1."""
    details: Mapping[str, float] = field(default_factory=dict)
    """Further metrics; `se` of the index `asw` is stored as `asw_se`."""
    artifact: object = None
    """An array or a JSON value, stored under the index's name."""
    why_undefined: str = ""

    def check(self) -> None:
        """Raise an error if the store could not hold it."""
        if self.levels is not None and np.ndim(self.levels) != 1:
            raise ValueError("the levels of a Score must be one list of numbers")
        if not (isinstance(self.artifact, np.ndarray) and self.artifact.dtype.kind in "biuf"):
            json.dumps(self.artifact, allow_nan=False)


Scored: TypeAlias = Score | float | None
