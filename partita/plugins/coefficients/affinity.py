"""The affinity of two profiles (Matusita; Bacelar-Nicolau): the cosine of their square roots."""

from dataclasses import dataclass

import numpy as np

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Floats
from partita.core.trees.similarity.coefficient import Coefficient, Cost
from partita.core.trees.similarity.correlations import Correlations, profile_correlations
from partita.core.trees.similarity.matrix import Similarity
from partita.core.trees.similarity.products import correlations, cosines
from partita.plugins.coefficients.batches import RowTerms, scaled_correlations, suits_batches
from partita.plugins.coefficients.checks import require_order
from partita.plugins.coefficients.correlation import root_of_n


class _Roots(Similarity):
    def values(self) -> Floats:
        return cosines(self._roots(), self.table.weights)

    def common_z(self) -> Floats:
        r = self.once("r", lambda: correlations(self._roots(), self.table.weights))
        return r * root_of_n(self.table)

    def under_weights(self, weights: Floats, scale: str) -> Floats | None:
        if not suits_batches(self.table):
            return None
        if scale == "raw":
            roots = self.once("uncentred terms", lambda: RowTerms(self._roots(), centre=False))
            return 1 - roots.cosines(weights)
        terms = self.once("terms", lambda: RowTerms(self._roots(), centre=True))
        return scaled_correlations(terms, weights, scale)

    def _roots(self) -> Floats:
        values = self.table.numbers().T
        return np.copysign(np.sqrt(np.abs(values)), values, out=values)


@dataclass(frozen=True)
class SignedAffinity(Coefficient):
    """Affinity for values of either sign, such as gains and losses.

        s = Σᵢ sign(xᵢyᵢ) √(|xᵢ|/Σ|x| · |yᵢ|/Σ|y|)

    A row where the signs differ counts against the pair, so s runs from −1 to 1. Use it only
    where 0 is a true origin: adding a constant to a column changes it.
    """

    name = "signed-affinity"
    bounds = -1, 1
    cost = Cost(0.2, 0.8)

    def check(self, table: Table) -> None:
        require_order(table, self.name)
        super().check(table)

    def similarity(self, table: Table, seed: int) -> Similarity:
        return _Roots(table)


@dataclass(frozen=True)
class Affinity(SignedAffinity):
    """How alike the profiles of two columns of counts or amounts are.

        s = Σᵢ √(xᵢ/Σx · yᵢ/Σy)

    Each column is turned into shares of its own total, so its size plays no part. s is 1 for
    proportional columns, and 0 if no row has both. It is the default for frequency tables. Most
    values lie near 1, so read their order; where row totals differ much, they make all columns
    look alike. Matusita (1955), brought to clustering by Bacelar-Nicolau.
    """

    name = "affinity"
    bounds = 0, 1

    def correlations(self, table: Table) -> Correlations:
        return profile_correlations(table)

    def check(self, table: Table) -> None:
        for column in table.columns:
            if negative := int((column.numbers() < 0).sum()):
                raise InputError(
                    "Coefficient 'affinity' needs values of 0 or more, but column "
                    f"{column.name!r} has negative values ({negative:,} of {table.rows:,}). Use a "
                    f"correlation ({option('coefficient', 'pearson')}), or signed-affinity if 0 "
                    "is a true origin."
                )
        super().check(table)
