"""The options that analyses share, and how analyses are found.

An analysis is a package of `core` with `OPTIONS` in `options.py` and `PLAN` in `plan.py`.
"""

import os
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any, ClassVar

from partita import core
from partita.core.errors import unknown_name
from partita.core.options import kinds
from partita.core.options.declaration import Options, declare

SEEDS = kinds.Wholes(0, 2**32 - 1)


class GridOptions(Options):
    heading = "Plugins and seeds"

    set: dict[str, Any] = declare(
        kinds.Parameters(),
        "A plugin's parameter: 0.5, 0.5,1 or 0:1:0.1. Each value is a run.",
        default={},
    )
    index: list[str] = declare(
        kinds.Names(plugins="index"), "Further indices to compute.", default=[]
    )
    seed: list[int] = declare(SEEDS, "Seed of all random numbers.", default=[0], metavar="N")


class AnalysisOptions(Options):
    heading = "The analysis"

    analysis: ClassVar[str]
    """The name of its command, and of its runs in study files and stores."""
    index_methods: ClassVar[tuple[str, ...]] = ()
    """An index serves the analysis if it has one of these."""


@cache
def analyses() -> Mapping[str, type[AnalysisOptions]]:
    """The options class of each analysis, by name."""
    packages = (
        entry.name
        for entry in os.scandir(core.__path__[0])
        if entry.is_dir() and {"options.py", "plan.py"} <= set(os.listdir(entry))  # noqa: PTH208
    )
    found = (import_module(f"{core.__name__}.{name}.options").OPTIONS for name in packages)
    return {each.analysis: each for each in sorted(found, key=lambda each: each.analysis)}


def module_of(analysis: str, name: str) -> Any:
    """The module with that name in the package of an analysis."""
    if analysis not in analyses():
        raise unknown_name("analysis", analysis, analyses())
    return import_module(f"{analyses()[analysis].__module__.rpartition('.')[0]}.{name}")
