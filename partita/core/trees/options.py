"""The options of `partita tree`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from partita.core.experiment.plan import Plan


@dataclass(frozen=True, kw_only=True)
class TreeOptions(Plan):
    """The fields of `TreePlan`."""

    of: str = "variables"
    coefficient: Any = None
    criterion: Any = None
    scale: Any = None
    k: Any = None
    matrix: bool = False
    n: Any = None
    bootstrap: Any = 0
    permutations: Any = None
    groups: str | None = None
    set: Mapping[str, Any] = field(default_factory=dict)
    index: Any = None
    seed: Any = 0
