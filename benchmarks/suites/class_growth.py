"""Ten times the rows, on one thread: 30 items, five classes, 3% of the answers missing."""

from collections.abc import Iterator
from itertools import pairwise

import partita
from benchmarks.harness import Row, cpu_timed, within

STUDIES = [
    ("k = 5 with its indices", {"k": 5, "bootstrap": 0}, (10_000, 100_000, 1_000_000)),
    ("the whole default analysis", {}, (2_000, 20_000)),
]


def rows() -> Iterator[Row]:
    _seconds(200, {"k": 2})
    for name, options, sizes in STUDIES:
        times = {n: _seconds(n, options) for n in sizes}
        for few, many in pairwise(sizes):
            yield within(f"{name}: {many:,} rows against {few:,}", times[many], times[few], 12)


def _seconds(n: int, options: dict[str, int]) -> float:
    data, _ = partita.simulate(n=n, k=5, items=30, missing=0.03)

    def analyse() -> object:
        return partita.select_classes(data, jobs=1, no_store=True, **options)

    return cpu_timed(analyse, 1)[0]
