"""The contract of a mixture model."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from partita.core.classes.estimation.em import Climb, Stepper, advance, is_stepping
from partita.core.classes.model.derivatives import Derivatives
from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats, Ints
from partita.core.plugins.base import Plugin

Parameters: TypeAlias = dict[str, Floats]
"""Arrays by name. The first axis of each is the class; what classes share is repeated."""


class Mixture(Plugin):
    """A plugin that says how the answers are distributed within a class.

    Write `start`, `log_density`, `update` and `n_parameters`. The class shares, restarts,
    convergence, indices, stability and prediction are supplied. A model with a faster EM step
    of its own writes `stepper` instead of `update`. One that writes `draw` can be tested
    with `--blrt`.
    """

    kind = "model"

    def start(self, table: Table, k: int, rng: np.random.Generator) -> Parameters:
        """Random parameters. A weighted mean of two valid sets must be valid too."""
        raise NotImplementedError(f"Model {self.name!r} has no method start")

    def log_density(self, table: Table, parameters: Parameters) -> Floats:
        """(rows, k): the log probability of each row's answers, were it in each class."""
        raise NotImplementedError(f"Model {self.name!r} has no method log_density")

    def update(self, table: Table, weights: Floats, parameters: Parameters) -> Parameters:
        """The most likely parameters when row i counts `weights[i, c]` times in class c."""
        raise NotImplementedError(f"Model {self.name!r} has no method update")

    def n_parameters(self, table: Table, k: int) -> int:
        """The number of free parameters, apart from the k − 1 class shares."""
        raise NotImplementedError(f"Model {self.name!r} has no method n_parameters")

    def check(self, table: Table) -> None:
        """Raise InputError if the model does not suit the table."""

    def as_modelled(self, table: Table) -> Table:
        """The table that the other methods get: each column of the kind that it is fitted as."""
        return replace(table, extras=())

    def is_identified(self, table: Table, k: int) -> bool:
        """Whether data without end would settle the parameters of k classes."""
        return True

    def has_collapsed(self, table: Table, parameters: Parameters, sizes: Floats) -> bool:
        """Whether the likelihood is high only because a class, of `sizes` members, has shrunk."""
        return False

    def related_columns(self, table: Table) -> list[str]:
        """The columns that the model lets depend on each other within a class."""
        return []

    def draw(
        self, table: Table, parameters: Parameters, classes: Ints, rng: np.random.Generator
    ) -> dict[str, NDArray[Any]]:
        """By column name, simulated values for members of those `classes`, none missing.

        A category is given by its position. The test of k against k − 1 needs this.
        """
        raise NotImplementedError(f"Model {self.name!r} has no method draw")

    def log_marginals(self, table: Table, labels: Ints, k: int) -> Floats | None:
        """For each column, ln p(values | partition) with the parameters integrated out."""
        return None

    def stepper(self, table: Table, weights: Floats, k: int) -> Stepper:
        """The EM step for the table's rows with these weights, some of which may be 0."""
        packing = Packing.of(self, table, k)

        def step(point: Floats) -> tuple[float, Floats]:
            shares, parameters = packing.unpack(point)
            of_row, posteriors = mix(self.log_density(table, parameters), shares)
            if not np.isfinite(of_row).all():
                return -math.inf, point
            counts = posteriors * weights[:, None]
            updated = self.update(table, counts, parameters)
            return float(weights @ of_row), packing.pack(counts.sum(0) / weights.sum(), updated)

        return lane_by_lane(step, packing.rows)

    def regression_stepper(
        self, table: Table, weights: Floats, k: int, design: Floats
    ) -> Stepper | None:
        """A faster step than `update` gives when the (rows, terms) `design` sets the priors."""
        return None

    def derivatives(self, table: Table, parameters: Parameters) -> Derivatives | None:
        """Exact ones, for standard errors. Without them, `log_density` is differenced."""
        return None


def lane_by_lane(step: Callable[[Floats], tuple[float, Floats]], rows: int) -> Stepper:
    """From a function that gives one point's log-likelihood and the point after it."""

    def run(state: Climb, passes: int) -> None:
        for _ in range(passes):
            if not advance(state):
                return
            for lane in np.flatnonzero(is_stepping(state)):
                point = state.current[..., lane]
                # A jump can leave the valid parameters. It then counts as a fall and is taken back.
                with np.errstate(all="ignore"):
                    try:
                        state.loglik[lane], state.following[..., lane] = step(point)
                    except np.linalg.LinAlgError:
                        state.loglik[lane], state.following[..., lane] = -math.inf, point

    return Stepper(lambda: run, np.arange(rows) == 0, np.ones(rows))


class Packing:
    """Shares and parameters as one (rows, k) point, whose row 0 is the shares."""

    def __init__(self, example: Parameters) -> None:
        self._shapes = {name: np.shape(array) for name, array in example.items()}
        self._ends = np.cumsum([1, *(math.prod(shape[1:]) for shape in self._shapes.values())])
        self.rows = int(self._ends[-1])

    @classmethod
    def of(cls, model: Mixture, table: Table, k: int) -> Packing:
        return cls(model.start(table, k, np.random.default_rng(0)))

    def pack(self, shares: Floats, parameters: Parameters) -> Floats:
        blocks = [np.reshape(parameters[name], (len(shares), -1)).T for name in self._shapes]
        return np.concatenate([shares[None], *blocks])

    def unpack(self, point: Floats) -> tuple[Floats, Parameters]:
        spans = zip(self._shapes.items(), self._ends, self._ends[1:], strict=False)
        parameters = {name: point[a:b].T.reshape(shape).copy() for (name, shape), a, b in spans}
        return point[0] / point[0].sum(), parameters


def mix(log_density: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Each row's log-likelihood and its (rows, k) posterior probabilities."""
    joint = np.add(log_density, np.log(shares), order="F")  # reductions run along the rows
    highest = joint.max(axis=1, keepdims=True)
    joint -= highest
    np.exp(joint, out=joint)
    total = joint.sum(axis=1, keepdims=True)
    joint /= total
    return (highest + np.log(total))[:, 0], joint
