"""The validity-link (VL) family of Lerman, Bacelar-Nicolau and Nicolau, and its extension."""

from dataclasses import dataclass

from partita.core.errors import InputError
from partita.core.plugins.base import parameter
from partita.core.trees.agglomeration.criterion import Criterion
from partita.core.trees.agglomeration.rules import Number
from partita.plugins.criteria.classical import Coefficients, Single


def size_weight(a: Number, b: Number, epsilon: float, xi: float) -> Number:
    """g = 1 + ε((ab)^ξ − 1)."""
    return 1 + epsilon * ((a * b) ** xi - 1) if epsilon and xi else 1.0


@dataclass(frozen=True)
class ValidityLink(Single):
    """The validity-link family: the best link between two clusters, discounted for their sizes.

        Γ = (max γ)^g,   g = 1 + ε((ab)^ξ − 1)

    a and b are the clusters' sizes, and max γ is the strongest link between their members.
    The pair with the largest Γ merges. Large clusters have more chances of one strong link, and g
    takes that advantage away. `epsilon` (ε) = 0 is `sl`, which chains. With ε = 1, `xi` (ξ) = ½ is
    `avb` and ξ = 1 is `avl`, which favours equal sizes. After Nicolau and Bacelar-Nicolau.
    """

    name = "vl"
    scales = ("global", "local")
    epsilon: float = parameter(1.0, low=0, high=1)
    xi: float = parameter(0.5, low=0, high=1)

    def weight(self, a: Number, b: Number) -> Number:
        return size_weight(a, b, self.epsilon, self.xi)


@dataclass(frozen=True)
class SingleLink(Single):
    """Single linkage on validity links: the strongest link γ between two clusters decides.

        Γ = max γ

    It is the family `vl` at ε = 0. Size does not count, so a large cluster, with its many links,
    tends to swallow the rest one by one.
    """

    name = "sl"
    scales = ("global", "local", "raw")

    def weight(self, a: Number, b: Number) -> Number:
        return size_weight(a, b, 0, 0)


@dataclass(frozen=True)
class Bacelar(Single):
    """Bacelar-Nicolau's middle way between chaining and clusters of equal size.

        Γ = (max γ)^√(ab)

    a and b are the clusters' sizes, and max γ is the strongest link between their members.
    A link of 0.99 between clusters of 4 and 4 counts as 0.96. It is `vl` at ε = 1 and ξ = ½.
    """

    name = "avb"

    def weight(self, a: Number, b: Number) -> Number:
        return size_weight(a, b, 1, 0.5)


@dataclass(frozen=True)
class Lerman(Single):
    """Lerman's criterion: is the best link between two clusters better than chance would give?

        Γ = (max γ)^(ab)

    a and b are the clusters' sizes, and max γ is the strongest link between their members.
    Γ is the probability that ab unrelated links would all be weaker. A link of 0.99 between
    clusters of 4 and 4 counts as 0.85. So small clusters merge first, and sizes come out even.
    It is `vl` at ε = ξ = 1. Lerman (1981).
    """

    name = "avl"

    def weight(self, a: Number, b: Number) -> Number:
        return size_weight(a, b, 1, 1)


@dataclass(frozen=True)
class LanceWilliams(Criterion):
    """The one recurrence behind the classical criteria, with its coefficients as parameters.

        d(A∪B, C) = α_A d(A,C) + α_B d(B,C) + β d(A,B) + δ |d(A,C) − d(B,C)|

    A is the larger cluster. With `alpha_a` = `alpha_b` = ½ and `beta` = 0, `delta` = −½ is single
    linkage, 0 weighted and ½ complete. Lance and Williams (1967).

    With `epsilon` > 0 it runs on q = 1 − γ, and the pair with the largest (1 − q)^g merges, where
    g is the size weight of `vl`, with `xi`. That extension is partita's own.
    """

    name = "lance-williams"
    alpha_a: float = parameter(0.5, low=0, high=2)
    alpha_b: float = parameter(0.5, low=0, high=2)
    beta: float = parameter(0.0, low=-2, high=2)
    delta: float = parameter(0.0, low=-1, high=1)
    epsilon: float = parameter(0.0, low=0, high=1)
    xi: float = parameter(0.5, low=0, high=1)

    @property
    def reducible(self) -> bool:
        # With other coefficients, distances depend on the order in which merges are made.
        return self.coefficients(1, 1, 1) in {(0.5, 0.5, 0, delta) for delta in (-0.5, 0, 0.5)}

    def coefficients(self, a: Number, b: Number, c: Number) -> Coefficients:
        return self.alpha_a, self.alpha_b, self.beta, self.delta

    def weight(self, a: Number, b: Number) -> Number:
        return size_weight(a, b, self.epsilon, self.xi)

    def check(self) -> None:
        lesser = min(self.alpha_a, self.alpha_b)
        if lesser + self.delta < 0 or self.alpha_a + self.alpha_b + self.beta <= 0:
            raise InputError(
                f"With alpha_a={self.alpha_a:g}, alpha_b={self.alpha_b:g}, beta={self.beta:g} and "
                f"delta={self.delta:g}, distances can fall to 0 or below. Keep δ ≥ −α and "
                "α_A + α_B + β > 0."
            )
        super().check()
