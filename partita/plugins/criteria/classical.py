"""The named members of Lance and Williams's (1967) family."""

from dataclasses import dataclass
from typing import TypeAlias

from partita.core.plugins.base import parameter
from partita.core.trees.criterion import Criterion
from partita.core.trees.rules import Number

Coefficients: TypeAlias = tuple[Number, Number, Number, Number]


@dataclass(frozen=True)
class Single(Criterion):
    """The distance between the nearest members. It follows chains."""

    name = "single"
    reducible = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return 0.5, 0.5, 0, -0.5


@dataclass(frozen=True)
class Complete(Criterion):
    """The distance between the farthest members. It makes compact clusters."""

    name = "complete"
    reducible = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return 0.5, 0.5, 0, 0.5


@dataclass(frozen=True)
class Average(Criterion):
    """The mean distance over all pairs of members (UPGMA)."""

    name = "average"
    reducible = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return a / (a + b), b / (a + b), 0, 0


@dataclass(frozen=True)
class Weighted(Criterion):
    """The mean of the two branches' distances, whatever their sizes (WPGMA)."""

    name = "weighted"
    reducible = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return 0.5, 0.5, 0, 0


@dataclass(frozen=True)
class Centroid(Criterion):
    """The distance between the clusters' centres (UPGMC). A merge can be lower than the last."""

    name = "centroid"
    squared = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return a / (a + b), b / (a + b), -a * b / (a + b) ** 2, 0


@dataclass(frozen=True)
class Median(Criterion):
    """Centroid linkage with each centre midway between its branches' centres (WPGMC)."""

    name = "median"
    squared = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return 0.5, 0.5, -0.25, 0


@dataclass(frozen=True)
class Ward(Criterion):
    """The merge that adds least to the sum of squares within clusters (Ward 1963)."""

    name = "ward"
    squared = True
    reducible = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        share = 1 / (a + b + c)
        return (a + c) * share, (b + c) * share, -c * share, 0


@dataclass(frozen=True)
class Flexible(Criterion):
    """Flexible β: near 1 it chains, and below 0 it pushes clusters apart as they grow."""

    name = "flexible"
    beta: float = parameter(-0.25, low=-1, high=1)

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return (1 - self.beta) / 2, (1 - self.beta) / 2, self.beta, 0
