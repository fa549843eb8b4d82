"""The validity-link (VL) family of Lerman, Bacelar-Nicolau and Nicolau, and its extension."""

from dataclasses import dataclass

from partita.core.errors import InputError
from partita.core.plugins.base import parameter
from partita.core.trees.criterion import Criterion
from partita.core.trees.rules import Number
from partita.plugins.criteria.classical import Coefficients, Single


def size_weight(a: Number, b: Number, epsilon: float, xi: float) -> Number:
    """g = 1 + ε((ab)^ξ − 1)."""
    return 1 + epsilon * ((a * b) ** xi - 1) if epsilon and xi else 1.0


@dataclass(frozen=True)
class ValidityLink(Single):
    """Γ = (max γ)^g with g = 1 + ε((ab)^ξ − 1): the best link, discounted for the clusters' sizes.

    ε = 0 is single linkage, which chains; ε = ξ = 1 is AVL, which favours clusters of equal size.
    """

    name = "vl"
    scales = ("global", "local")
    epsilon: float = parameter(1.0, low=0, high=1)
    xi: float = parameter(0.5, low=0, high=1)

    def weight(self, a: Number, b: Number) -> Number:
        return size_weight(a, b, self.epsilon, self.xi)


@dataclass(frozen=True)
class SingleLink(Single):
    """Γ = max γ: the VL family at ε = 0. Size does not count, so it follows chains."""

    name = "sl"
    scales = ("global", "local", "raw")

    def weight(self, a: Number, b: Number) -> Number:
        return size_weight(a, b, 0, 0)


@dataclass(frozen=True)
class Bacelar(Single):
    """Γ = (max γ)^√(ab): Bacelar-Nicolau's middle way between chaining and equal sizes."""

    name = "avb"

    def weight(self, a: Number, b: Number) -> Number:
        return size_weight(a, b, 1, 0.5)


@dataclass(frozen=True)
class Lerman(Single):
    """Γ = (max γ)^(ab), the cdf of the best of ab unrelated links. It favours equal sizes."""

    name = "avl"

    def weight(self, a: Number, b: Number) -> Number:
        return size_weight(a, b, 1, 1)


@dataclass(frozen=True)
class LanceWilliams(Criterion):
    """d(A∪B, C) = α_A d(A,C) + α_B d(B,C) + β d(A,B) + δ |d(A,C) − d(B,C)|, with A the larger.

    With ε > 0 it runs on q = 1 − γ, and the pair with the largest (1 − q)^g merges, g being the
    VL family's. That extension is partita's own.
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
