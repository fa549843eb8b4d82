"""The six designs of Lezhnina and Kismihók (2022), MethodsX 9, 101747.

The class sizes, means and variances are theirs. Six normal variables are drawn for each class, and
each is cut into four bins of equal width between its least and greatest value.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from partita.core.numerics.arrays import Floats
from partita.core.simulation.design import Design, Simulated, members, numbered, shape, true_classes

_ITEMS, _BINS = 6, 4


@dataclass(frozen=True, kw_only=True)
class PaperDesign(Design):
    n: int | None = None
    """By default the paper's. Another n keeps the shares of the classes."""

    sizes: ClassVar[tuple[int, ...]]
    means: ClassVar[Floats]
    covariances: ClassVar[Floats]

    def draw(self, rng: np.random.Generator) -> Simulated:
        n, _ = shape(sum(self.sizes) if self.n is None else self.n, _ITEMS, least_rows=20)
        labels = members(self.sizes, n, rng)
        values = rng.standard_normal((n, _ITEMS))
        for label, root in enumerate(np.linalg.cholesky(self.covariances)):
            values[labels == label] = values[labels == label] @ root.T + self.means[label]
        position = (values - values.min(axis=0)) / np.ptp(values, axis=0)
        codes = np.minimum(1 + _BINS * position, _BINS).astype(np.int16)
        return Simulated(pd.DataFrame(codes, columns=numbered("X", _ITEMS)), true_classes(labels))


def _level(*means: float) -> Floats:
    """Classes whose mean is the same in all six variables."""
    return np.outer(means, np.ones(_ITEMS))


def _covariances(*variances: tuple[float, ...], last_x1_x2: float = 0) -> Floats:
    """Build a covariance matrix. Variances that are left out are 1."""
    matrices = np.array([np.diag([*given, *[1.0] * (_ITEMS - len(given))]) for given in variances])
    matrices[-1, 0, 1] = matrices[-1, 1, 0] = last_x1_x2
    return matrices


_FOUR = 200, 500, 600, 250
_WIDE = _covariances(
    (25, 25, 0.25, 25, 4, 9),
    (6.25, 6.25, 36, 49, 9, 16),
    (6.25, 6.25, 4, 4, 16, 25),
    (25, 18.25, 25, 4, 49, 1),
    last_x1_x2=-6,
)
_LOOSE, _TIGHT, _TIGHTEST = (6.25, 6.25), (1.5625, 1.5625), (0.390625, 0.390625)
_NARROW = (*_LOOSE, 0.25), _LOOSE, _LOOSE, _TIGHT


class PaperA(PaperDesign):
    """Four classes that overlap almost wholly."""

    name = "paper-a"
    sizes, means, covariances = _FOUR, np.eye(4, _ITEMS), _WIDE


class PaperB(PaperDesign):
    """Four classes, two of which overlap."""

    name = "paper-b"
    sizes, covariances = _FOUR, _WIDE
    means = np.vstack([_level(-8, 7, -1), [-2, -2, -1, -3, -2, 6]])


class PaperC(PaperDesign):
    """Four distinct classes."""

    name = "paper-c"
    sizes, means, covariances = _FOUR, _level(9, -8, 3, -2), _covariances(*_NARROW)


class PaperD(PaperDesign):
    """Six classes, three of which overlap."""

    name = "paper-d"
    sizes, means = (*_FOUR, 400, 300), _level(9, -8, 3, -2, 1, 2)
    covariances = _covariances(*_NARROW, (25, 25), _LOOSE)


class PaperE(PaperDesign):
    """Six classes in a row, each touching the next."""

    name = "paper-e"
    sizes, means = (*_FOUR, 400, 300), _level(9, -8, 3, -2, 6, -5)
    covariances = _covariances(*_NARROW, _TIGHTEST, _LOOSE)


class PaperF(PaperDesign):
    """Six distinct classes."""

    name = "paper-f"
    sizes, means = (*_FOUR, 200, 300), 20 * np.eye(_ITEMS)
    covariances = _covariances((*_TIGHT, 0.25), (*_TIGHTEST, 4), _LOOSE, _TIGHT, _TIGHT, _LOOSE)
