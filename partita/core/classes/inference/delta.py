"""The variances of what a family derives from its parameters, by the delta method."""

import numpy as np

from partita.core.classes.model.fit import ClassFit
from partita.core.classes.model.layout import Layout, Solution
from partita.core.numerics.arrays import Floats
from partita.core.numerics.parallel import checkpoint

_STEP = 1e-5
"""As a share of a parameter's standard error, or of 1 where that is larger."""
_ROUNDING = 1e-15


def derived_variances(fit: ClassFit, covariance: Floats) -> Floats:
    """(estimates × k,), from the covariance of the family's part of a point."""
    layout, k = Layout((), fit.parameters), fit.k
    point = layout.flatten(Solution({}, fit.parameters)).reshape(-1, k)
    steps = _STEP * np.sqrt(covariance.diagonal().clip(0, 1)).reshape(-1, k)

    def derived(at: int, sign: int) -> Floats:
        checkpoint()
        moved = point.copy()
        moved[at] += sign * steps[at]
        found = fit.model.derived(fit.patterns.table, layout.unpack(moved.ravel()).family)
        return np.array(list(found.values()))

    changes = np.array([derived(at, 1) - derived(at, -1) for at in range(len(point))])
    changes[np.abs(changes) < _ROUNDING] = 0
    slopes = changes / np.where(steps > 0, 2 * steps, np.inf)[:, None]
    by_class = [(slopes[..., c], covariance[c::k, c::k]) for c in range(k)]
    return np.array([((within @ own) * own).sum(axis=0) for own, within in by_class]).T.ravel()
