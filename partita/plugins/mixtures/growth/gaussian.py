"""The growth model for measurements."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partita.core.classes.model.derivatives import Label
from partita.core.classes.model.layout import Parameters
from partita.core.data.table import Table
from partita.core.messages import option
from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.lanes import lane_array
from partita.core.plugins.base import parameter
from partita.core.trajectories.growth import frame_of
from partita.core.trajectories.options import RANDOM_EFFECTS
from partita.core.trajectories.visits import Frame, Sums, Visits
from partita.plugins.mixtures.growth.gaussian_step import LEAST_VARIANCE, GaussianCurves
from partita.plugins.mixtures.growth.passes import PEOPLE_IN_CHUNK, Curves
from partita.plugins.mixtures.growth.polynomial import Polynomial, schedules_of

_COVARIANCES = (
    Label("random effects", "variance of intercepts", "positive"),
    Label("random effects", "covariance"),
    Label("random effects", "variance of slopes", "positive"),
)
_LOWER = np.tril_indices(2)
_THIN = 0.01
"""A small class with less than this share of the mean variance is a chance alignment."""


@dataclass(frozen=True)
class GaussianGrowth(Polynomial):
    """Trajectories of a measurement: within a class, it is normal around a polynomial in time.

        yₜ = βₖ₀ + βₖ₁t + … + b₀ + b₁t + eₜ,   b ~ N(0, G),   eₜ ~ N(0, σₖ²)

    With `random` none there is no b, which is latent class growth analysis. With intercept each
    person has their own level b₀, and with slope also their own rate b₁: a growth mixture. G is
    the same in all classes, and `variances` says whether σₖ² is. Without b, one population is cut
    into parallel lines. Verbeke and Lesaffre (1996); Muthén and Shedden (1999).
    """

    name = "gaussian_growth"
    outcome_kind = "continuous"
    random: str = parameter("none", choices=RANDOM_EFFECTS)
    variances: str = parameter("equal", choices=["equal", "free"])

    @property
    def effects(self) -> int:
        return RANDOM_EFFECTS.index(self.random)

    @property
    def _entries(self) -> int:
        return math.comb(self.effects + 1, 2)

    def obstacle(self, visits: Visits) -> str | None:
        if self.effects > self.degree + 1:
            return f"A random slope needs a curve with a slope. Use {option('degree', 1)}."
        if self.effects >= visits.most:
            return (
                f"A random {self.random} needs people with {self.effects + 1} visits, and nobody "
                f"has more than {visits.most}. Use "
                f"{option('random', RANDOM_EFFECTS[max(visits.most - 1, 0)])}."
            )
        return super().obstacle(visits)

    def n_parameters(self, table: Table, k: int) -> int:
        variances = 1 if self.variances == "equal" else k
        return super().n_parameters(table, k) + variances + self._entries

    def shared(self) -> tuple[str, ...]:
        return ("root", "variance") if self.variances == "equal" else ("root",)

    def standardisation(self, visits: Visits) -> tuple[float, ...]:
        mean = float(np.average(visits.values, weights=visits.visit_weights))
        variance = np.average((visits.values - mean) ** 2, weights=visits.visit_weights)
        return mean, math.sqrt(variance) or 1.0

    def spreads(self, variance: float, k: int, rng: np.random.Generator) -> Parameters:
        residual, effect = variance * rng.uniform(0.1, 0.7, 2)
        root = np.array([1, 0, 0.5][: self._entries]) * math.sqrt(effect)
        found = {"variance": np.full((k, 1), residual)}
        return found | {"root": np.full((k, len(root)), root)} if self.effects else found

    def features(self, sums: Sums) -> Floats:
        return np.column_stack([sums.products, sums.squares])

    def constants(self, table: Table, frame: Frame) -> Floats:
        return -math.log(frame.scale) * self.sums(table, frame).times[:, 0]

    def log_density(self, table: Table, parameters: Parameters) -> Floats:
        frame, curves, size = frame_of(parameters), parameters["coefficients"], self.degree + 1
        (times, products, squares), variance = self.sums(table, frame), parameters["variance"].T
        squared = np.array([np.convolve(each, each) for each in curves]).T
        distance = squares[:, None] - 2 * products @ curves.T + times[:, : len(squared)] @ squared
        total = distance / variance + times[:, :1] * np.log(2 * np.pi * variance)
        if self.effects:
            l00, l10, l11 = self._roots(parameters)[:, *_LOWER].T / np.sqrt(variance)
            m0, m1, m2 = times[:, :3].T[..., None]
            r0, r1 = (
                products[:, [min(j, self.degree)]] - times[:, j : j + size] @ curves.T
                for j in range(2)
            )
            h0, h1, lower = l00 * r0 + l10 * r1, l11 * r1, l00 * m1 + l10 * m2
            p00, p01, p11 = (
                1 + l00 * (l00 * m0 + l10 * m1) + l10 * lower,
                l11 * lower,
                1 + l11**2 * m2,
            )
            det = p00 * p11 - p01**2
            total += np.log(det) - (p11 * h0**2 - 2 * p01 * h0 * h1 + p00 * h1**2) / det / variance
        return np.asarray(self.constants(table, frame)[:, None] - total / 2)

    def deviations(self, parameters: Parameters, times: Floats) -> Floats:
        frame = frame_of(parameters)
        effects = ((frame.powers(times, 1) @ self._roots(parameters)) ** 2).sum(axis=2)
        return np.asarray(frame.scale * np.sqrt(effects + parameters["variance"]).T)

    def draw(
        self, table: Table, parameters: Parameters, classes: Ints, rng: np.random.Generator
    ) -> dict[str, NDArray[Any]]:
        times, frame = Visits.of(table).times, frame_of(parameters)
        effects = rng.standard_normal((table.rows, 2)) @ self._roots(parameters)[0].T
        noise = rng.standard_normal(times.shape) * np.sqrt(parameters["variance"][classes])
        noise += np.einsum("ivj,ij->iv", frame.powers(times, 1), effects)
        means = self.linear(parameters, times)[np.arange(table.rows), :, classes]
        return dict(zip(table.names, (means + frame.scale * noise).T, strict=True))

    def has_collapsed(self, table: Table, parameters: Parameters, sizes: Floats) -> bool:
        variances = parameters["variance"][:, 0]
        is_thin = variances < _THIN * np.average(variances, weights=sizes)
        is_small = sizes < 2 * (self.degree + 2)
        return bool((variances < 2 * LEAST_VARIANCE).any() or (is_thin & is_small).any())

    def labels(self) -> list[Label]:
        residual = Label("residuals", "variance", "positive")
        return [*super().labels(), residual, *_COVARIANCES[: self._entries]]

    def reported(self, parameters: Parameters) -> Floats:
        frame = frame_of(parameters)
        roots = frame.to_given(1) @ self._roots(parameters)
        covariances = (roots @ roots.swapaxes(1, 2))[:, *_LOWER][:, : self._entries]
        spreads = frame.scale**2 * np.hstack([parameters["variance"], covariances])
        return np.hstack([super().reported(parameters), spreads])

    def curves(self, table: Table, frame: Frame, k: int) -> Callable[[], Curves]:
        powers, size = self.sums(table, frame).times[schedules_of(table)[0]], self.degree + 1
        return lambda: GaussianCurves(
            entries=self._entries,
            has_equal_variances=self.variances == "equal",
            powers=powers,
            curves=lane_array(size, k),
            precisions=lane_array(k),
            root=lane_array(3),
            forms=lane_array(2 * size - 1, k),
            effects=lane_array(PEOPLE_IN_CHUNK, k, 6),
            by_power=lane_array(k, 6, powers.shape[1]),
            by_product=lane_array(k, 3),
            alone=lane_array(k, 6),
            system=lane_array(max(size, 3), max(size, 3) + 1),
        )

    def _roots(self, parameters: Parameters) -> Floats:
        """(k, 2, 2): L, with 0 for the effects that the model lacks."""
        roots = np.zeros((len(parameters["variance"]), 4))
        roots[:, [0, 2, 3][: self._entries]] = parameters.get("root", 0)
        return roots.reshape(-1, 2, 2)
