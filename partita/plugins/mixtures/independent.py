"""What the built-in mixtures share: within a class, each kind of column has its own family."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partita.core.classes.model.compiled import CompiledFamily
from partita.core.classes.model.derivatives import Derivatives
from partita.core.classes.model.layout import Parameters
from partita.core.classes.model.mixture import Mixture
from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.simplex import LEAST_PROBABILITY
from partita.core.plugins.base import parameter
from partita.plugins.mixtures.derivatives import IndependentDerivatives
from partita.plugins.mixtures.encoding import Encoding
from partita.plugins.mixtures.identification import categories_identify
from partita.plugins.mixtures.independent_step import LEAST_COUNT, LEAST_RATE, Columns
from partita.plugins.mixtures.marginals import log_marginal
from partita.plugins.mixtures.normals import Normals, weighted_means


@dataclass(frozen=True)
class Independent(Mixture):
    """Categories are multinomial, continuous columns normal and counts Poisson.

    A subclass chooses the families by the kinds that its `as_modelled` gives the columns.
    `prior` made-up respondents, shared evenly among the classes, answer each column as the whole
    sample does. They keep estimates off the boundary.
    """

    prior: float = parameter(0.0, low=0, high=1e6)

    @property
    def has_equal_variances(self) -> bool:
        return False

    def normals(self, table: Table) -> Normals:
        return Normals(Encoding.of(table), self.prior)

    def start(self, table: Table, k: int, rng: np.random.Generator) -> Parameters:
        coded, parameters = Encoding.of(table), {}
        if coded.items:
            noise = rng.standard_exponential((k, len(coded.margins)))
            parameters["probabilities"] = coded.normalised(coded.margins**0.5 * (noise + 0.1))
        if coded.normals or coded.counts:
            # Classes start between the centre and random rows, whose gaps take the centre.
            rows = coded.numbers[rng.choice(coded.rows, k, replace=k > coded.rows)]
            centre = np.concatenate([coded.centres, coded.rates])
            means = centre + 0.9 * np.nan_to_num(rows - centre)
            normals = len(coded.normals)
            if coded.normals:
                parameters["means"] = means[:, :normals]
                variances = np.tile(coded.scales**2 * rng.uniform(0.1, 1), (k, 1))
                parameters |= self.normals(table).spreads(variances)
            if coded.counts:
                parameters["rates"] = means[:, normals:] * rng.uniform(0.9, 1.1, (k, 1))
        return parameters

    def log_density(self, table: Table, parameters: Parameters) -> Floats:
        coded = Encoding.of(table)
        k = len(next(iter(parameters.values())))
        total = np.zeros((table.rows, k))
        if coded.items:
            cells = coded.cells(k)
            logs = np.log(np.maximum(parameters["probabilities"].T, LEAST_PROBABILITY))
            by_cell = np.vstack([np.zeros(k), logs])[cells.members].sum(axis=1)
            for group in cells.of_row.T:
                total += by_cell.take(group, axis=0)
        if coded.normals:
            total += self.normals(table).log_density(parameters)
        for j, column in enumerate(coded.counts):
            from scipy.special import gammaln

            rate, counts = np.maximum(parameters["rates"][:, j], LEAST_RATE), column.values[:, None]
            total += np.nan_to_num(counts * np.log(rate) - rate - gammaln(counts + 1))
        return total

    def update(self, table: Table, weights: Floats, parameters: Parameters) -> Parameters:
        """For structures that are not compiled, and for item selection."""
        coded, updated, made_up = Encoding.of(table), {}, self.prior / weights.shape[1]
        if coded.items:
            counts = np.array([coded.counts_of(of_class) for of_class in weights.T])
            updated["probabilities"] = coded.normalised(
                counts + made_up * coded.margins + LEAST_COUNT
            )
        if coded.normals:
            normals = self.normals(table)
            updated |= normals.update(weights, parameters, self.has_equal_variances)
        if coded.counts:
            events = coded.numbers[:, len(coded.normals) :]
            rates = weighted_means(events, weights, made_up, coded.rates)[0]
            updated["rates"] = np.maximum(rates, LEAST_RATE)
        return updated

    def log_prior(self, table: Table, parameters: Parameters) -> float:
        if not self.prior:
            return 0.0
        coded, total = Encoding.of(table), 0.0
        if coded.items:
            logs = np.log(np.maximum(parameters["probabilities"], LEAST_PROBABILITY))
            total += (logs @ coded.margins).sum()
        if coded.normals:
            total += self.normals(table).log_density_of_whole(parameters)
        if coded.counts:
            total += (coded.rates * np.log(parameters["rates"]) - parameters["rates"]).sum()
        return float(total * self.prior / len(next(iter(parameters.values()))))

    def profiles(self, table: Table, parameters: Parameters) -> Parameters:
        coded, found = Encoding.of(table), {}
        for item, (first, end) in zip(coded.items, pairwise(coded.item_starts), strict=True):
            given = parameters["probabilities"][:, first:end]
            found[item.name] = given / given.sum(axis=1, keepdims=True)
        for j, column in enumerate(coded.normals):
            spreads = np.sqrt(self.normals(table).variances(parameters)[:, j])
            found[column.name] = np.column_stack([parameters["means"][:, j], spreads])
        for j, column in enumerate(coded.counts):
            found[column.name] = parameters["rates"][:, [j]] ** np.array([1, 0.5])
        return found

    def draw(
        self, table: Table, parameters: Parameters, classes: Ints, rng: np.random.Generator
    ) -> dict[str, NDArray[Any]]:
        coded, drawn = Encoding.of(table), {}
        for item, (first, end) in zip(coded.items, pairwise(coded.item_starts), strict=True):
            bounds = parameters["probabilities"][:, first : end - 1].cumsum(axis=1)
            drawn[item.name] = (rng.random(len(classes)) > bounds.T[:, classes]).sum(axis=0)
        if coded.normals:
            values = self.normals(table).draw(parameters, classes, rng)
            drawn |= {column.name: values[:, j] for j, column in enumerate(coded.normals)}
        for j, column in enumerate(coded.counts):
            drawn[column.name] = rng.poisson(parameters["rates"][classes, j])
        return drawn

    def n_parameters(self, table: Table, k: int) -> int:
        coded = Encoding.of(table)
        in_class = int((coded.sizes - 1).sum()) + len(coded.normals) + len(coded.counts)
        spreads = self.normals(table).spreads_in_class()
        return k * in_class + spreads * (1 if self.has_equal_variances else k)

    def is_identified(self, table: Table, k: int) -> bool:
        coded = Encoding.of(table)
        return bool(coded.normals or coded.counts) or categories_identify(coded.sizes.tolist(), k)

    def has_collapsed(self, table: Table, parameters: Parameters, sizes: Floats) -> bool:
        return "means" in parameters and self.normals(table).has_collapsed(parameters, sizes)

    def log_marginals(self, table: Table, labels: Ints, k: int) -> Floats | None:
        if self.related_columns(table):
            return None
        return np.array(
            [log_marginal(column, table.weights, labels, k) for column in table.columns]
        )

    def derivatives(self, table: Table, parameters: Parameters) -> Derivatives | None:
        if self.related_columns(table):
            return None
        return IndependentDerivatives(Encoding.of(table), parameters, self.has_equal_variances)

    def compiled(
        self, table: Table, weights: Floats, k: int, terms: Floats, in_order: bool = False
    ) -> CompiledFamily:
        coded, normals = Encoding.of(table), self.normals(table)
        columns = Columns(
            item_starts=coded.item_starts,
            centres=coded.centres,
            scales=coded.scales,
            answered=coded.features[1],
            equal_variances=self.has_equal_variances,
            constant=float(weights @ coded.constants),
        )
        means, (spreads, is_positive) = coded.item_starts[-1], normals.spread_units()
        unit = np.concatenate([np.ones(means), coded.scales, spreads, coded.rates])
        positive = np.ones(len(unit), np.bool_)
        signs = np.concatenate([np.zeros(len(coded.normals), np.bool_), is_positive])
        positive[means : means + len(signs)] = signs
        return CompiledFamily(normals.kernel(columns, weights, k, terms, in_order), positive, unit)
