"""Latent class regression in one step: covariates set each respondent's prior of the classes.

    P(x | z) = Σₖ πₖ(z) pₖ(x),   πₖ(z) = exp(z′βₖ) / Σₗ exp(z′βₗ)

Dayton and Macready (1988).
"""

import math
from dataclasses import dataclass

import numpy as np

from partita.core.classes.estimation.em import Stepper
from partita.core.classes.model.covariates import Design, coded, log_softmax
from partita.core.classes.model.mixture import Mixture, Packing, Parameters, lane_by_lane, mix
from partita.core.data.table import Table, Variable
from partita.core.errors import InputError
from partita.core.numerics.arrays import Floats, Ints

_LOGITS = "prior logits"


@dataclass(frozen=True, eq=False)
class Regression:
    variables: tuple[Variable, ...]
    coefficients: Floats
    """(k, terms), in the covariates' own units. Only differences between classes matter."""

    def reordered(self, order: Ints) -> "Regression":
        return Regression(self.variables, self.coefficients[order])

    def whitened(self, design: Design) -> Floats:
        return np.asarray(np.linalg.solve(design.whitening, self.coefficients.T).T, np.float64)

    def log_priors(self, table: Table, shares: Floats) -> Floats:
        """(rows, k). A row that lacks a covariate has the overall shares."""
        found = log_softmax(coded(table, self.variables) @ self.coefficients.T)
        return np.where(np.isnan(found), np.log(shares), found)


class Regressed(Mixture):
    """A model with the coefficients among its parameters, so that the one search fits both.

    The shares in a point follow from the rest of it. They order the classes and show empty ones.
    """

    name = "with covariates"

    def __init__(self, model: Mixture, design: Design) -> None:
        self.model, self._design = model, design

    def joined(self, parameters: Parameters, regression: Regression) -> Parameters:
        return {**parameters, _LOGITS: regression.whitened(self._design)}

    def split(self, parameters: Parameters) -> tuple[Parameters, Regression]:
        coefficients = (parameters[_LOGITS] - parameters[_LOGITS][0]) @ self._design.whitening.T
        return _own(parameters), Regression(self._design.variables, coefficients)

    def check(self, table: Table) -> None:
        self.model.check(table)
        if not self._design.complete.all():
            raise InputError("A one-step fit needs every covariate in every row. Drop the others.")
        if not self.model.writes("update", "regression_stepper"):
            raise InputError(
                f"Model {self.model.name!r} has no method update, which a one-step fit needs. "
                "Use --covariate-method ml."
            )

    def start(self, table: Table, k: int, rng: np.random.Generator) -> Parameters:
        level = np.zeros((k, len(self._design.whitening)))
        return {**self.model.start(table, k, rng), _LOGITS: level}

    def n_parameters(self, table: Table, k: int) -> int:
        return self.model.n_parameters(table, k) + (k - 1) * (len(self._design.whitening) - 1)

    def has_collapsed(self, table: Table, parameters: Parameters, sizes: Floats) -> bool:
        return self.model.has_collapsed(table, _own(parameters), sizes)

    def stepper(self, table: Table, weights: Floats, k: int) -> Stepper:
        design = self._design.whitened(table)
        if faster := self.model.regression_stepper(table, weights, k, design):
            return faster
        packing, gain = Packing.of(self, table, k), logit_gain(design, weights)

        def step(point: Floats) -> tuple[float, Floats]:
            parameters = packing.unpack(point)[1]
            own, logits = _own(parameters), parameters[_LOGITS]
            log_priors = log_softmax(design @ logits.T)
            of_row, posteriors = mix(self.model.log_density(table, own) + log_priors, np.ones(k))
            if not np.isfinite(of_row).all():
                return -math.inf, point
            counts = posteriors * weights[:, None]
            gradient = (counts - np.exp(log_priors) * weights[:, None]).T @ design
            updated = {**self.model.update(table, counts, own), _LOGITS: logits + gradient @ gain}
            return float(weights @ of_row), packing.pack(counts.sum(0) / weights.sum(), updated)

        return lane_by_lane(step, packing.rows)


def logit_gain(design: Floats, weights: Floats) -> Floats:
    """A logit's gradient times this is a step that never lowers it. Böhning (1992)."""
    return 2 * np.linalg.pinv(design.T * weights @ design, hermitian=True)


def _own(parameters: Parameters) -> Parameters:
    return {name: array for name, array in parameters.items() if name != _LOGITS}
