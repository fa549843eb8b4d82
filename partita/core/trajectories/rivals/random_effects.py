"""One curve of counts or of yes/no outcomes, around which people vary normally.

η = Xβ + ZLb, with b standard normal and Z the first one or two columns of X. b is integrated out
by Gauss–Hermite quadrature around each person's own mode (Pinheiro and Bates, 1995).
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from partita.core.numerics.arrays import Floats
from partita.core.trajectories.rivals.population import Population

_NODES = {1: (21,), 2: (13, 7)}
_MOST_NEWTON_STEPS = 50


@dataclass(frozen=True, eq=False)
class RandomEffects(Population):
    @property
    def numbers_for_each_visit(self) -> int:
        return len(self._rule[0])

    @cached_property
    def _rule(self) -> tuple[Floats, Floats]:
        """The nodes, and the logarithms of their weights over the normal density."""
        rules = [np.polynomial.hermite_e.hermegauss(each) for each in _NODES[self.effects]]
        nodes = np.array(list(product(*(points for points, _ in rules))))
        weights = np.prod(list(product(*(each / each.sum() for _, each in rules))), axis=1)
        return nodes, np.log(weights) + (nodes**2).sum(axis=1) / 2

    def of_block(
        self, people: slice, curve: Floats, root: Floats, others: Floats
    ) -> tuple[float, Floats]:
        visits = self.visits
        values, is_seen = visits.values[people], visits.is_seen[people]
        powers = self.frame.powers(visits.times[people], len(curve) - 1) * is_seen[..., None]
        fixed, loadings = powers @ curve, powers[..., : self.effects] @ root
        modes, curvatures = self._modes(values, fixed, loadings)
        spreads, (nodes, log_weights) = np.linalg.cholesky(np.linalg.inv(curvatures)), self._rule
        effects = modes[..., None] + spreads @ nodes.T
        linear = fixed[..., None] + loadings @ effects
        cumulants, means, _ = self.family.cumulants(linear)
        joint = (values[:, None] @ linear - is_seen[:, None] @ cumulants)[:, 0]
        joint += log_weights - (effects**2).sum(axis=1) / 2
        highest = joint.max(axis=1)
        masses = np.exp(joint - highest[:, None])
        totals, weights = masses.sum(axis=1), visits.weights[people]
        loglik = np.log(totals * spreads.diagonal(axis1=1, axis2=2).prod(axis=1)) + highest
        by_node = powers.swapaxes(1, 2) @ (values[..., None] - means)
        by_node *= (masses * (weights / totals)[:, None])[:, None]
        of_root = np.einsum("irn,ian->ra", by_node[:, : self.effects], effects)
        return float(weights @ loglik), self.point(by_node.sum(axis=(0, 2)), of_root)

    def _modes(self, values: Floats, fixed: Floats, loadings: Floats) -> tuple[Floats, Floats]:
        """Newton's method, with steps short enough never to overshoot."""
        modes, across = np.zeros((len(values), self.effects, 1)), loadings.swapaxes(1, 2)
        for _ in range(_MOST_NEWTON_STEPS):
            _, means, variances = self.family.cumulants(fixed + (loadings @ modes)[..., 0])
            curvatures = np.eye(self.effects) + across * variances[:, None] @ loadings
            step = np.linalg.solve(curvatures, across @ (values - means)[..., None] - modes)
            reach = np.abs(loadings @ step).max(axis=1, keepdims=True)
            modes += step * 2 / (2 + reach)
            if reach.max() < 1e-4:
                break
        return modes[..., 0], curvatures
