"""Transforms that take the skew out of a measurement."""

from dataclasses import replace
from functools import partial

import numpy as np

from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.model.fit import ClassFit
from partita.core.classes.rivals.transforms import Curve, curves_for
from partita.core.data.table import Column, Table
from partita.core.numerics.arrays import Floats
from partita.core.trajectories.growth import Growth, frame_of
from partita.core.trajectories.visits import Visits

_MOST_TRIED = 30


class Shapes:
    """Monotone transforms of a measurement, the same at every visit."""

    def __init__(self, fit: ClassFit) -> None:
        self._frame, self._names, visits = (
            frame_of(fit.parameters),
            fit.table.names,
            Visits.of(fit.table),
        )
        distinct, position = np.unique(visits.values[visits.is_seen], return_inverse=True)
        counts = np.bincount(position, visits.visit_weights[visits.is_seen]).astype(np.float64)
        self._curves = curves_for((distinct - self._frame.centre) / self._frame.scale, counts)

    def best(self, family: Growth, table: Table) -> tuple[Curve, Floats]:
        """The curve and its shape under which one class of that family is most likely."""
        from scipy.optimize import minimize

        def objective(curve: Curve, shape: Floats) -> float:
            changed, log_jacobian = self.applied(table, curve, shape)
            return -ClassSpec(model=family, k=1, tol=1e-4).fit(changed)[0].loglik - log_jacobian

        options = {"initial_simplex": [[0, 0], [0.5, 0], [0, 0.5]], "maxfev": _MOST_TRIED}
        search = partial(minimize, method="Nelder-Mead", bounds=[(-1, 1)] * 2, options=options)
        found = [(search(partial(objective, each), np.zeros(2)), each) for each in self._curves]
        result, curve = min(found, key=lambda pair: pair[0].fun)
        return curve, result.x

    def applied(self, table: Table, curve: Curve, shape: Floats) -> tuple[Table, float]:
        """The table transformed, and the logarithm of the Jacobian."""
        given = np.array([table.column(name).numbers() for name in self._names])
        values, log_slopes = curve((given - self._frame.centre) / self._frame.scale, *shape)
        columns = [
            Column(name=name, kind="continuous", values=each * self._frame.scale)
            for name, each in zip(self._names, values, strict=True)
        ]
        changed = replace(table, columns=(*columns, *table.columns[len(columns) :]))
        return changed, float(np.nansum(log_slopes, axis=0) @ table.weights)
