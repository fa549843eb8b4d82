"""What an outside plugin costs beside the built-in one that does the same."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import partita
from benchmarks.harness import Row, timed, within

AVERAGE = """
from dataclasses import dataclass
import partita

@dataclass(frozen=True)
class Mean(partita.Criterion):
    name = "mean"
    reducible = True

    def update(self, ac, bc, ab, a, b, c):
        return (a * ac + b * bc) / (a + b)

@partita.hookimpl
def partita_criteria():
    return [Mean]
"""


def rows() -> Iterator[Row]:
    data = np.random.default_rng(0).normal(size=(100, 3_000))
    with TemporaryDirectory() as folder:
        plugin = Path(folder, "mean.py")
        plugin.write_text(AVERAGE)

        def seconds(criterion: str) -> float:
            how = {"criterion": criterion, "plugin": plugin, "permutations": 0, "no_store": True}
            return timed(lambda: partita.cluster_variables(data, **how), repeats=3)[0]

        built_in = seconds("average")
        work = "a tree of 3,000 variables by a criterion in plain Python, against the built-in"
        yield within(work, seconds("mean"), built_in, 1.5)
