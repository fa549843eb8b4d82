"""What the built-in mixtures share: within a class, each column has its own distribution."""

from collections.abc import Callable
from functools import partial

import numpy as np

from partita.core.arrays import Floats, Ints
from partita.core.classes.climb import Climb, Stepper
from partita.core.classes.mixture import Mixture, Parameters
from partita.core.table import Table
from partita.plugins.mixtures.encoding import Encoding
from partita.plugins.mixtures.expectation import LEAST_PROBABILITY, sums_for, weighted_rows
from partita.plugins.mixtures.identification import categories_identify
from partita.plugins.mixtures.independent_step import (
    LEAST_RATE,
    LEAST_VARIANCE,
    Layout,
    step_all,
    step_categories,
)
from partita.plugins.mixtures.marginals import log_marginal


class Independent(Mixture):
    """Categories are multinomial, continuous columns normal and counts Poisson.

    A subclass chooses the families by the kinds that its `as_modelled` gives the columns.
    """

    @property
    def has_equal_variances(self) -> bool:
        return False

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
                parameters["variances"] = np.tile(coded.scales**2 * rng.uniform(0.1, 1), (k, 1))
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
        for j, column in enumerate(coded.normals):
            mean, variance = parameters["means"][:, j], parameters["variances"][:, j]
            squares = (column.values[:, None] - mean) ** 2 / variance
            total -= np.nan_to_num(squares + np.log(2 * np.pi * variance)) / 2
        for j, column in enumerate(coded.counts):
            from scipy.special import gammaln

            rate, counts = np.maximum(parameters["rates"][:, j], LEAST_RATE), column.values[:, None]
            total += np.nan_to_num(counts * np.log(rate) - rate - gammaln(counts + 1))
        return total

    def n_parameters(self, table: Table, k: int) -> int:
        coded = Encoding.of(table)
        in_class = int((coded.sizes - 1).sum()) + len(coded.normals) + len(coded.counts)
        return k * in_class + len(coded.normals) * (1 if self.has_equal_variances else k)

    def is_identified(self, table: Table, k: int) -> bool:
        coded = Encoding.of(table)
        return bool(coded.normals or coded.counts) or categories_identify(coded.sizes.tolist(), k)

    def has_collapsed(self, table: Table, parameters: Parameters) -> bool:
        if "variances" not in parameters:
            return False
        relative = parameters["variances"] / Encoding.of(table).scales ** 2
        return bool(relative.min() < 2 * LEAST_VARIANCE)

    def log_marginals(self, table: Table, labels: Ints, k: int) -> Floats:
        return np.array(
            [log_marginal(column, table.weights, labels, k) for column in table.columns]
        )

    def stepper(self, table: Table, weights: Floats, k: int) -> Stepper:
        coded = Encoding.of(table)
        features, answered = coded.features
        rows = weighted_rows(coded.cells(k), features, weights, len(coded.items))
        categories, normals = int(coded.item_starts[-1]), len(coded.normals)
        layout = Layout(
            item_starts=1 + coded.item_starts,
            centres=coded.centres,
            scales=coded.scales,
            answered=answered,
            equal_variances=self.has_equal_variances,
            constant=float(weights @ coded.constants),
        )
        step = step_all if len(answered) else step_categories

        def begin() -> Callable[[Climb, int], None]:
            return partial(step, layout, rows, sums_for(rows, categories, k))

        unit = np.concatenate([np.ones(1 + categories), coded.scales, coded.scales**2, coded.rates])
        positive = np.ones(len(unit), np.bool_)
        positive[1 + categories : 1 + categories + normals] = False
        return Stepper(begin, positive, unit)
