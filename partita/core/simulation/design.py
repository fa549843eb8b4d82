"""The base class and helpers of simulation designs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from partita.core.errors import InputError
from partita.core.numerics.arrays import Ints
from partita.core.parsing import whole_number

MOST_CELLS = 200_000_000


class Simulated(NamedTuple):
    """Simulated data with their true clusters."""

    data: pd.DataFrame
    truth: "pd.Series[int]"
    """From 1: the class of each row or, in a frequency table, the cluster of each column."""


@dataclass(frozen=True, kw_only=True)
class Design(ABC):
    """A way to simulate data. Its fields are its options."""

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Simulated: ...


def shape(n: object, items: object, least_rows: int = 1) -> tuple[int, int]:
    rows = whole_number(n, "n", least_rows, 10_000_000)
    columns = whole_number(items, "items", 1, 20_000)
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"{rows:,} rows of {columns:,} items are more than {MOST_CELLS:,} cells. Ask for less."
        )
    return rows, columns


def numbered(stem: str, count: int) -> list[str]:
    """Names that sort in their own order."""
    return [f"{stem}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def members(sizes: Ints | tuple[int, ...], n: int, rng: np.random.Generator) -> Ints:
    """n labels in random order, in the proportions of `sizes` as nearly as whole numbers allow."""
    ends = np.cumsum(sizes) * n // np.sum(sizes)
    return rng.permutation(np.repeat(np.arange(len(sizes)), np.diff(ends, prepend=0)))


def true_classes(labels: Ints) -> "pd.Series[int]":
    rows = pd.RangeIndex(1, len(labels) + 1, name="row")
    return pd.Series(labels + 1, index=rows, name="true_class")
