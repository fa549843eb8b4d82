"""Growth models for counts and for yes/no outcomes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partita.core.classes.model.layout import Parameters
from partita.core.data.people import variable_of
from partita.core.data.table import Column, Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.lanes import lane_array
from partita.core.trajectories.growth import frame_of
from partita.core.trajectories.visits import Frame, Visits
from partita.plugins.mixtures.growth.linked_step import MOST_LOG_RATE, LinkedCurves
from partita.plugins.mixtures.growth.passes import PEOPLE_IN_CHUNK, Curves
from partita.plugins.mixtures.growth.polynomial import Polynomial, schedules_of


@dataclass(frozen=True)
class Linked(Polynomial):
    """The polynomial is on the scale of the canonical link."""

    outcome_kind = "count"

    def sample(self, means: Floats, rng: np.random.Generator) -> NDArray[Any]:
        raise NotImplementedError

    def log_density(self, table: Table, parameters: Parameters) -> Floats:
        visits, frame = Visits.of(table), frame_of(parameters)
        example, schedule = schedules_of(table)
        cumulants = self.cumulants(self.linear(parameters, visits.times[example]))[0]
        by_schedule = np.einsum("sv,svc->sc", visits.is_seen[example], cumulants)
        linear = self.sums(table, frame).products @ parameters["coefficients"].T
        return np.asarray(linear - by_schedule[schedule] + self.constants(table, frame)[:, None])

    def mean(self, linear: Floats) -> Floats:
        return self.cumulants(linear)[1]

    def deviations(self, parameters: Parameters, times: Floats) -> Floats:
        return np.sqrt(self.cumulants(self.linear(parameters, times))[2])

    def draw(
        self, table: Table, parameters: Parameters, classes: Ints, rng: np.random.Generator
    ) -> dict[str, NDArray[Any]]:
        linear = self.linear(parameters, Visits.of(table).times)[np.arange(table.rows), :, classes]
        return dict(zip(table.names, self.sample(self.mean(linear), rng).T, strict=True))

    def curves(self, table: Table, frame: Frame, k: int) -> Callable[[], Curves]:
        visits, example, size = Visits.of(table), schedules_of(table)[0], self.degree + 1
        is_seen, slopes = visits.is_seen[example], 3 * size - 1
        times = (visits.times[example][is_seen] - frame.midpoint) / frame.half_span
        ends = np.concatenate([[0], is_seen.sum(axis=1).cumsum()])
        return lambda: LinkedCurves(
            is_logistic=self.link == "logit",
            times=times,
            ends=ends,
            curves=lane_array(size, k),
            slopes=lane_array(PEOPLE_IN_CHUNK, k, slopes),
            totals=lane_array(k, slopes),
            system=lane_array(size, size + 1),
        )


@dataclass(frozen=True)
class PoissonGrowth(Linked):
    """Trajectories of counts: within a class, the logarithm of the rate is a polynomial in time.

        P(y) = Σₖ πₖ Πₜ Poisson(yₜ; exp(βₖ₀ + βₖ₁t + …))

    πₖ is the share of class k, and the polynomial has that `degree`. Counts that vary more than
    Poisson counts do draw extra classes. Nagin and Land (1993).
    """

    name = "poisson_growth"
    link = "log"

    def read(self, column: Column) -> Floats:
        values = super().read(column)
        if len(wrong := values[(values < 0) | (values % 1 > 0)]):
            raise InputError(
                f"Counts are whole numbers from 0, but {variable_of(column.name)!r} holds "
                f"{wrong[0]:g}. Use {option('model', 'gaussian')} for measurements."
            )
        return values

    def cumulants(self, linear: Floats) -> tuple[Floats, Floats, Floats]:
        rates = np.exp(np.minimum(linear, MOST_LOG_RATE))
        return rates, rates, rates

    def working_values(self, values: Floats) -> Floats:
        return np.log(values + 0.5)

    def constants(self, table: Table, frame: Frame) -> Floats:
        from scipy.special import gammaln

        values = Visits.of(table).values
        found: Floats = table.shared.get("factorials", None, lambda: gammaln(values + 1).sum(1))
        return -found

    def sample(self, means: Floats, rng: np.random.Generator) -> NDArray[Any]:
        return rng.poisson(np.minimum(means, 1e15))


@dataclass(frozen=True)
class LogisticGrowth(Linked):
    """Trajectories of a yes/no outcome: within a class, its logit is a polynomial in time.

        P(y) = Σₖ πₖ Πₜ pₖₜ^yₜ (1 − pₖₜ)^(1 − yₜ),   logit pₖₜ = βₖ₀ + βₖ₁t + …

    πₖ is the share of class k, pₖₜ its probability of the later of the two answers, and the
    polynomial has that `degree`. Nagin (1999).
    """

    name = "logistic_growth"
    link = "logit"

    def read(self, column: Column) -> Floats:
        values: Floats = np.where(column.answered(), column.values, np.nan)
        if len(column.categories) > 2 or not np.isin(values[column.answered()], [0, 1]).all():
            raise InputError(
                f"A curve of probabilities needs two answers, but {variable_of(column.name)!r} has "
                f"more. Join some with {option('recode')}, or use {option('model', 'gaussian')} "
                "for ratings."
            )
        return values

    def cumulants(self, linear: Floats) -> tuple[Floats, Floats, Floats]:
        cumulant = np.maximum(linear, 0) + np.log1p(np.exp(-np.abs(linear)))
        mean = np.exp(linear - cumulant)
        return cumulant, mean, mean * (1 - mean)

    def working_values(self, values: Floats) -> Floats:
        return 4 * values - 2

    def is_identified(self, table: Table, k: int) -> bool:
        """Patterns of answers must outnumber the parameters. Flat curves tell only their sums."""
        visits = Visits.of(table)
        if self.degree == 0:
            return 2 * k - 1 <= visits.most
        return math.log2(k * (self.degree + 2)) <= len(visits.distinct_times)

    def sample(self, means: Floats, rng: np.random.Generator) -> NDArray[Any]:
        return rng.random(means.shape) < means
