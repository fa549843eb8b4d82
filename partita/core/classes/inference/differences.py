"""Derivatives by finite differences, for any model from its `log_density` and its EM step."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from partita.core.classes.estimation.em import run_em
from partita.core.classes.estimation.step import em_step
from partita.core.classes.model.derivatives import Derivatives, Label
from partita.core.classes.model.latent import LatentModel
from partita.core.classes.model.layout import Layout, Parameters, Solution
from partita.core.classes.model.mixture import Mixture
from partita.core.classes.model.shares import Shares
from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.numerics.arrays import Bools, Floats
from partita.core.numerics.parallel import checkpoint, parallel_map

MOST_IN_CLASS = 150
"""The work grows with the square of a class's parameters."""
STEP = 2e-4
"""As a share of a parameter's typical size."""
_KINK = 0.01
"""A second difference this large means that the step met a boundary."""
_SPARE_POINTS = 16


class Differences(Derivatives):
    def __init__(self, model: Mixture, table: Table, parameters: Parameters) -> None:
        self._model, self._table, self._parameters = model, table, parameters
        self._layout = Layout((), parameters)
        self._k = self._layout.k
        self._point = self._layout.pack(Solution({}, parameters)).reshape(-1, self._k)

    def labels(self) -> list[Label]:
        """An axis as long as the table is wide is taken to run over its columns."""
        names, labels = self._table.names, []
        for name, array in self._parameters.items():
            for place in np.ndindex(*array.shape[1:]):
                axes = list(zip(place, array.shape[1:], strict=True))
                items = [names[at] for at, size in axes if size == len(names)]
                others = [str(at + 1) for at, size in axes if size != len(names)]
                labels.append(Label(" × ".join(items), " ".join([name, *others])))
        return labels

    def gradients(self, rows: slice) -> Floats:
        table, steps = self._table.take(np.arange(self._table.rows)[rows]), self._steps
        slopes = [self._moved(table, step) - self._moved(table, -step) for step in self._single]
        return np.asarray(np.stack(slopes, axis=2) / (2 * steps.T))

    def curvature(self, counts: Floats) -> Floats:
        single, centre = self._single, self._moved(self._table, 0 * self._steps)

        def bend(step: Floats) -> Floats:
            both = self._moved(self._table, step) + self._moved(self._table, -step) - 2 * centre
            return np.asarray((counts * both).sum(axis=0))

        own = np.array(parallel_map(bend, single)).T
        second = own[:, :, None] * np.eye(len(single))
        pairs = list(combinations(range(len(single)), 2))
        bends = parallel_map(lambda pair: bend(single[pair[0]] + single[pair[1]]), pairs)
        for (i, j), together in zip(pairs, bends, strict=True):
            second[:, i, j] = second[:, j, i] = (together - own[:, i] - own[:, j]) / 2
        return np.asarray(second / (self._steps.T[:, :, None] * self._steps.T[:, None]))

    def directions(self, counts: Floats) -> Floats:
        from scipy.linalg import null_space

        visited, sizes = self._visited, self._steps / STEP
        spread = ((visited - visited.mean(axis=0)) / sizes).reshape(len(visited), -1)
        _, lengths, axes = np.linalg.svd(spread, full_matrices=False)
        spanned = axes[lengths > 1e-7 * lengths[0]].T
        if spanned.shape[1] != self._model.n_parameters(self._table, self._k):
            raise InputError(
                f"the estimates of model {self._model.name!r} vary in {spanned.shape[1]} "
                "directions, which is not the number of its free parameters"
            )
        if (fixed := ~self._is_inside.ravel()).any():
            spanned = spanned @ null_space(spanned[fixed], rcond=1e-7)
        spanned[np.linalg.norm(spanned, axis=1) < 1e-6] = 0
        return np.asarray((spanned.reshape(*sizes.shape, -1) * sizes[..., None]).swapaxes(0, 1))

    @cached_property
    def _visited(self) -> Floats:
        """(points, R, k): where one EM step leads from random starts. They span the valid ones."""
        model, table, k = self._model, self._table, self._k
        if len(self._point) > MOST_IN_CLASS:
            raise InputError(
                f"model {model.name!r} gives no derivatives, and has over {MOST_IN_CLASS} "
                "parameters in each class"
            )

        plain = LatentModel(model, Shares(), replace(table, unit="row", unit_of_row=None), k)

        def visit(seed: int) -> Floats:
            rng = np.random.default_rng(seed)
            start = plain.layout.pack(plain.start(rng))
            # Uneven weights spread the points out even where one step forgets its start.
            weights = table.weights * rng.exponential(size=table.rows) ** 3
            ended = run_em(em_step(plain, weights), start[None], math.inf)
            points = ended.points[ended.objective > -math.inf, plain.layout.family]
            return points.reshape(-1, *self._point.shape)

        count = 2 * model.n_parameters(table, k) + _SPARE_POINTS
        return np.concatenate(parallel_map(visit, range(count)))

    @cached_property
    def _steps(self) -> Floats:
        """(R, k)."""
        spread = self._visited.std(axis=0).mean(axis=1, keepdims=True)
        is_constant = spread <= 1e-12 * np.abs(self._point).max(axis=1, keepdims=True)
        return np.asarray(STEP * np.where(is_constant, 1, spread).repeat(self._k, axis=1))

    @cached_property
    def _is_inside(self) -> Bools:
        table, centre = self._table, self._moved(self._table, 0 * self._steps)
        bends = (
            self._moved(table, step) + self._moved(table, -step) - 2 * centre
            for step in np.eye(len(self._steps))[:, :, None] * self._steps
        )
        return np.array([(np.abs(bend) < _KINK).all(axis=0) for bend in bends])

    @cached_property
    def _single(self) -> Floats:
        """For each parameter, the step that moves it alone, in all classes where it can move."""
        return np.asarray(np.eye(len(self._steps))[:, :, None] * self._steps * self._is_inside)

    def _moved(self, table: Table, step: Floats) -> Floats:
        checkpoint()
        parameters = self._layout.unpack((self._point + step).ravel()).family
        with np.errstate(all="ignore"):
            try:
                density = self._model.log_density(table, parameters)
            except np.linalg.LinAlgError:
                return np.full((table.rows, self._k), np.nan)
        return np.maximum(density, -1e100)
