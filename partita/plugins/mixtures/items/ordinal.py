"""Items whose classes share the spacing of the categories, and differ in one location.

A class's parameters are one for each inner category, which all classes share, and its location.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from partita.core.classes.model.derivatives import Label
from partita.core.numerics.arrays import Floats
from partita.core.numerics.simplex import log_softmax
from partita.plugins.mixtures.items.links import LEAST_WIDTH
from partita.plugins.mixtures.items.nominal import ON_BOUNDARY, Item, Move, weighted_squares


@dataclass(frozen=True, eq=False)
class OrdinalItem(Item, ABC):
    shared: ClassVar[str]
    """What an inner category's parameter is called."""

    @property
    def size(self) -> int:
        return self.cells - 1

    @abstractmethod
    def values_for(self, margins: Floats) -> Floats:
        """The parameters of a class that answers with those shares."""

    @abstractmethod
    def unit(self, margins: Floats) -> float:
        """A typical distance between the locations of two classes."""

    def n_free(self, k: int) -> int:
        return self.cells - 2 + k

    def tangents(self, k: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """(k, cells) probabilities in general position, and their (k, cells, free) slopes."""
        margins = rng.dirichlet(np.full(self.cells, 5))
        values = np.tile(self.values_for(margins), (k, 1))
        values[:, -1] += rng.permutation(np.linspace(-2, 2, k)) * self.unit(margins)
        values[:, -1] += rng.uniform(-1, 1, k) * self.unit(margins) / k
        shares = self.probabilities(values)
        slopes = shares[:, :, None] * self.slopes(values)
        return shares, np.dstack([slopes[..., :-1], slopes[..., -1:] * np.eye(k)[:, None]])

    def labels(self) -> list[Label]:
        name, inner = self.column.name, self.column.categories[1:-1]
        return [*(Label(name, f"{self.shared} of {at}") for at in inner), Label(name, "location")]

    def moves(self, values: Floats, counts: Floats) -> Iterator[Move]:
        location, classes = self.size - 1, range(len(values))
        for at in np.flatnonzero(counts.sum(axis=0)[1:-1] > ON_BOUNDARY).tolist():
            yield {(c, at): 1 for c in classes}
        information = -self.curvature(values, counts)[:, location, location]
        yield from ({(c, location): 1.0} for c in classes if information[c] > ON_BOUNDARY)


class Adjacent(OrdinalItem):
    """ln P(j) = intercept of j + j × location + a constant. The end categories' intercept is 0."""

    shared = "intercept"

    def values_for(self, margins: Floats) -> Floats:
        return np.asarray(np.linalg.solve(self._design[1:], np.log(margins[1:] / margins[0])))

    def unit(self, margins: Floats) -> float:
        variance = np.cov(np.arange(self.cells), aweights=margins, bias=True)
        return float(np.maximum(variance, 0.25) ** -0.5)

    def probabilities(self, values: Floats) -> Floats:
        return np.exp(log_softmax(values @ self._design.T))

    def slopes(self, values: Floats) -> Floats:
        return np.asarray(self._design - (self.probabilities(values) @ self._design)[:, None])

    def curvature(self, values: Floats, counts: Floats) -> Floats:
        expected = self.probabilities(values) * counts.sum(axis=1, keepdims=True)
        return -weighted_squares(self.slopes(values), expected)

    @cached_property
    def _design(self) -> Floats:
        return np.column_stack([np.eye(self.cells)[:, 1:-1], np.arange(self.cells)])


class Cumulative(OrdinalItem):
    """logit P(j or higher) = location − the widths of the inner categories below j.

    So P(j) = P(j or higher) × P(j or lower) × (1 − exp(−width of j)), which loses no digits.
    """

    shared = "width"

    def values_for(self, margins: Floats) -> Floats:
        logits = np.log(margins[::-1].cumsum()[-2::-1] / margins.cumsum()[:-1])
        return np.append(-np.diff(logits), logits[0])

    def unit(self, margins: Floats) -> float:
        return 1.8

    def probabilities(self, values: Floats) -> Floats:
        above, below = self._sides(values)
        shares = np.ones((len(values), self.cells))
        shares[:, 1:] *= above
        shares[:, :-1] *= below
        shares[:, 1:-1] *= -np.expm1(-_widths(values))
        return shares

    def slopes(self, values: Floats) -> Floats:
        (above, below), inner = self._sides(values), np.arange(self.cells - 2)
        slopes = np.zeros((len(values), self.cells, self.size))
        slopes[:, 1:] += below[:, :, None] * self._design
        slopes[:, :-1] -= above[:, :, None] * self._design
        slopes[:, inner + 1, inner] += _width_slopes(values)
        return slopes

    def curvature(self, values: Floats, counts: Floats) -> Floats:
        (above, below), inner = self._sides(values), np.arange(self.cells - 2)
        weights = (counts[:, 1:] + counts[:, :-1]) * above * below
        information, slopes = weighted_squares(self._design[None], weights), _width_slopes(values)
        information[:, inner, inner] += counts[:, 1:-1] * slopes * (1 + slopes)
        return -information

    def _sides(self, values: Floats) -> tuple[Floats, Floats]:
        """The probability above each threshold, and that below it."""
        logits = np.column_stack([_widths(values), values[:, -1]]) @ self._design.T
        return np.exp(-np.logaddexp(0, -logits)), np.exp(-np.logaddexp(0, logits))

    @cached_property
    def _design(self) -> Floats:
        return np.column_stack([-np.tri(self.size, self.size - 1, -1), np.ones(self.size)])


def _widths(values: Floats) -> Floats:
    return np.maximum(values[:, :-1], LEAST_WIDTH)


def _width_slopes(values: Floats) -> Floats:
    return np.asarray(np.exp(-_widths(values)) / -np.expm1(-_widths(values)))


LINKS: dict[str, type[OrdinalItem]] = {"adjacent": Adjacent, "cumulative": Cumulative}
