"""What the built-in mixtures share: within a class, each kind of column has its own family."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partita.core.classes.estimation.em import Stepper
from partita.core.classes.model.derivatives import Derivatives
from partita.core.classes.model.mixture import Mixture, Parameters
from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats, Ints
from partita.plugins.mixtures.derivatives import IndependentDerivatives
from partita.plugins.mixtures.encoding import Encoding
from partita.plugins.mixtures.expectation import LEAST_PROBABILITY
from partita.plugins.mixtures.identification import categories_identify
from partita.plugins.mixtures.independent_step import LEAST_COUNT, LEAST_RATE, Layout
from partita.plugins.mixtures.marginals import log_marginal
from partita.plugins.mixtures.normals import Normals, weighted_means
from partita.plugins.mixtures.regression_step import with_covariates


class Independent(Mixture):
    """Categories are multinomial, continuous columns normal and counts Poisson.

    A subclass chooses the families by the kinds that its `as_modelled` gives the columns.
    """

    @property
    def has_equal_variances(self) -> bool:
        return False

    def normals(self, table: Table) -> Normals:
        return Normals(Encoding.of(table))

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
        """For weights that are not the model's own posteriors. Fits use the faster `stepper`."""
        coded, updated = Encoding.of(table), {}
        if coded.items:
            counts = np.array([coded.counts_of(of_class) for of_class in weights.T])
            updated["probabilities"] = coded.normalised(counts + LEAST_COUNT)
        if coded.normals:
            normals = self.normals(table)
            updated |= normals.update(weights, parameters, self.has_equal_variances)
        if coded.counts:
            rates = weighted_means(coded.numbers[:, len(coded.normals) :], weights)[0]
            updated["rates"] = np.maximum(rates, LEAST_RATE)
        return updated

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

    def regression_stepper(
        self, table: Table, weights: Floats, k: int, design: Floats
    ) -> Stepper | None:
        if self.related_columns(table):
            return None
        plain, layout = self.stepper(table, weights, k), self._layout(table, weights)
        return with_covariates(plain, Encoding.of(table), layout, weights, k, design)

    def _layout(self, table: Table, weights: Floats) -> Layout:
        coded = Encoding.of(table)
        return Layout(
            item_starts=1 + coded.item_starts,
            centres=coded.centres,
            scales=coded.scales,
            answered=coded.features[1],
            equal_variances=self.has_equal_variances,
            constant=float(weights @ coded.constants),
        )

    def stepper(self, table: Table, weights: Floats, k: int) -> Stepper:
        coded, normals = Encoding.of(table), self.normals(table)
        layout = self._layout(table, weights)
        means, (spreads, is_positive) = layout.item_starts[-1], normals.spread_units()
        unit = np.concatenate([np.ones(means), coded.scales, spreads, coded.rates])
        positive = np.ones(len(unit), np.bool_)
        signs = np.concatenate([np.zeros(len(coded.normals), np.bool_), is_positive])
        positive[means : means + len(signs)] = signs
        return Stepper(normals.begin(layout, weights, k), positive, unit)
