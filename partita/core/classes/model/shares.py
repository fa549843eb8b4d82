"""The structure of the plain latent class model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from partita.core.classes.model.compiled import CompiledStructure, FamilyKernel
from partita.core.classes.model.layout import CLASS, Block, Parameters
from partita.core.classes.model.structure import Expectation, Prior
from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats
from partita.core.numerics.lanes import Lanes
from partita.core.numerics.simplex import normalise


@dataclass(frozen=True)
class Shares(Prior):
    """Each respondent is in class k with the same probability πₖ, whoever else is."""

    name = "shares"

    def blocks(self, table: Table, k: int) -> Sequence[Block]:
        return [Block("shares", [(CLASS, k)])]

    def log_priors(self, table: Table, parameters: Parameters) -> Floats:
        return np.log(parameters["shares"])

    def update(
        self, table: Table, weights: Floats, expected: Expectation, parameters: Parameters
    ) -> Parameters:
        return {"shares": weights @ expected.posteriors / weights.sum()}

    def compiled(self, table: Table, weights: Floats, k: int) -> CompiledStructure:
        return CompiledStructure(lambda: SharesKernel(k), np.empty((table.rows, 0)))


class SharesKernel(NamedTuple):
    k: int

    def step(self, family: FamilyKernel, point: Floats, following: Floats) -> Lanes:
        first, stride = np.int64(0), np.int64(1)  # literals would compile `normalise` again
        normalise(point, family.exchange.priors, first, stride, self.k)
        loglik = family.expect()
        normalise(family.exchange.sizes, following, first, stride, self.k)
        return loglik
