"""The options of `partita simulate`. Each design takes some, and may narrow their limits."""

from typing import Any

from partita.core.options import kinds
from partita.core.options.declaration import Options, declare


class SimulationOptions(Options):
    heading = "The design"

    n: int | None = declare(
        kinds.Whole(1, 10_000_000), "Rows.", otherwise="by the design", basic=True
    )
    k: int | None = declare(
        kinds.Whole(1, 20_000), "Classes or clusters.", otherwise="3; counts: 4", basic=True
    )
    items: int | None = declare(kinds.Whole(1, 20_000), "Columns.", otherwise="by the design")
    categories: int | None = declare(
        kinds.Whole(0, 100), "Answers to an item.", otherwise="4; factors: 5, or 0 for none"
    )
    waves: int | None = declare(
        kinds.Whole(2, 1_000), "Times of each person.", otherwise="5; transitions: 3"
    )
    separation: float | None = declare(
        kinds.Number(0, 1), "From 0, pure noise, to 1, no overlap.", otherwise="0.6", basic=True
    )
    missing: float | None = declare(
        kinds.Number(0, 0.99), "Answers to leave blank, as in 0.05.", metavar="SHARE"
    )
    staying: float | None = declare(
        kinds.Number(0, 1), "The probability of keeping one's class.", otherwise="0.8"
    )
    groups: int | None = declare(kinds.Whole(1, 10_000_000), "Schools.", otherwise="40")
    group_classes: int | None = declare(kinds.Whole(1, 20), "Classes of schools.", otherwise="2")
    contrast: float | None = declare(
        kinds.Number(0, 1), "From 0, schools alike, to 1, one class in each.", otherwise="0.5"
    )
    loading: float | None = declare(
        kinds.Number(0, 1), "Of an item on its own factor.", otherwise="0.6"
    )
    cross_loading: float | None = declare(kinds.Number(-1, 1), "Of an item on the next factor.")
    correlation: float | None = declare(
        kinds.Number(0, 0.99),
        "Between factors, or between items within a profile.",
        otherwise="0.3",
    )
    plugin: list[str] = declare(
        kinds.Files(), "Load designs from a file.", default=[], metavar="FILE.py"
    )
    set: dict[str, Any] = declare(
        kinds.Parameters(), "A parameter of a plugin's design.", default={}, metavar="NAME=VALUE"
    )
    seed: int = declare(
        kinds.Whole(0, 2**32 - 1), "Seed of all random numbers.", default=0, otherwise="0"
    )
