"""The named members of Lance and Williams's (1967) family."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from partita.core.plugins.base import parameter
from partita.core.trees.agglomeration.criterion import Criterion
from partita.core.trees.agglomeration.rules import Number

Coefficients: TypeAlias = tuple[Number, Number, Number, Number]


@dataclass(frozen=True)
class Single(Criterion):
    """Two clusters are as near as their nearest members.

        d(A∪B, C) = min(d(A,C), d(B,C))

    One close pair is enough for a merge, so it finds long, thin clusters, and tends to chain: one
    large cluster swallows the rest one by one. Only the order of the distances matters.
    """

    name = "single"
    reducible = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return 0.5, 0.5, 0, -0.5


@dataclass(frozen=True)
class Complete(Criterion):
    """Two clusters are as far apart as their farthest members.

        d(A∪B, C) = max(d(A,C), d(B,C))

    Every member must be near every other, so clusters are compact, and one stray member can keep
    two apart. Only the order of the distances matters.
    """

    name = "complete"
    reducible = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return 0.5, 0.5, 0, 0.5


@dataclass(frozen=True)
class Average(Criterion):
    """The mean distance over all pairs with one member in each cluster (UPGMA).

        d(A∪B, C) = (a d(A,C) + b d(B,C)) / (a + b), for clusters of sizes a and b

    It lies between single and complete linkage, and no one pair decides a merge. It is a good
    first choice for the items of a questionnaire. Sokal and Michener (1958).
    """

    name = "average"
    reducible = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return a / (a + b), b / (a + b), 0, 0


@dataclass(frozen=True)
class Weighted(Criterion):
    """The mean of the two branches' distances, whatever their sizes (WPGMA).

        d(A∪B, C) = (d(A,C) + d(B,C)) / 2

    A small branch counts as much as a large one. Use it where some topics have many more items
    than others for no good reason. McQuitty (1966).
    """

    name = "weighted"
    reducible = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return 0.5, 0.5, 0, 0


@dataclass(frozen=True)
class Centroid(Criterion):
    """The distance between the clusters' centres (UPGMC).

        d²(A∪B, C) = (a d²(A,C) + b d²(B,C))/(a + b) − ab d²(A,B)/(a + b)², for sizes a and b

    It is meant for Euclidean distances. A new centre can be nearer to a third cluster than both
    old ones were, so a merge can be lower than the one before it: an inversion.
    """

    name = "centroid"
    squared = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return a / (a + b), b / (a + b), -a * b / (a + b) ** 2, 0


@dataclass(frozen=True)
class Median(Criterion):
    """Centroid linkage with each centre midway between its branches' centres (WPGMC).

        d²(A∪B, C) = (d²(A,C) + d²(B,C))/2 − d²(A,B)/4

    A small branch moves the centre as much as a large one. Like `centroid` it is meant for
    Euclidean distances, and a merge can be lower than the one before it. Gower (1967).
    """

    name = "median"
    squared = True

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return 0.5, 0.5, -0.25, 0


@dataclass(frozen=True)
class Ward(Criterion):
    """The merge that adds least to the sum of squares within clusters.

        cost = ab/(a + b) × the squared distance between the centres, for sizes a and b

    It is meant for Euclidean distances, and makes round clusters of similar size, whether or not
    the data have them. Ward (1963).
    """

    name = "ward"
    squared = True
    reducible = True

    def update(self, ac: Number, bc: Number, ab: Number, a: Number, b: Number, c: Number) -> Number:
        """Apply Lance and Williams's coefficients, with one division in place of three products."""
        squares = (a + c) * ac**2 + (b + c) * bc**2 + c * -(ab**2)
        return np.sqrt(np.maximum(squares / (a + b + c), 0))


@dataclass(frozen=True)
class Flexible(Criterion):
    """Linkage with one dial, from chaining to compact clusters.

        d(A∪B, C) = (1 − β)(d(A,C) + d(B,C))/2 + β d(A,B)

    `beta` = 0 is `weighted`. Near 1 it chains; below 0 it pushes clusters apart as they grow.
    Lance and Williams (1967), who advise −0.25.
    """

    name = "flexible"
    beta: float = parameter(-0.25, low=-1, high=1)

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return (1 - self.beta) / 2, (1 - self.beta) / 2, self.beta, 0
