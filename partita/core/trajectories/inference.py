"""Standard errors of the curves for time as given, and their bands."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from partita.core.classes.inference.analyses import Analysis, Uncertainty
from partita.core.classes.inference.estimates import Estimates
from partita.core.classes.inference.spec import InferenceSpec
from partita.core.classes.model.fit import ClassFit
from partita.core.numerics.arrays import Floats
from partita.core.trajectories.spec import growth_of, plotted_times

_STEP = 1e-3
"""What is reported is at most quadratic in the parameters, so central differences are exact."""
_UNBOUNDED = 5
"""A logit or a log rate with a larger error is on its way to infinity, and gets no band."""


@dataclass(frozen=True, kw_only=True)
class CurveInferenceSpec(InferenceSpec):
    analysis = "trajectories.inference"

    def parameters_of(self, fit: ClassFit) -> Analysis:
        return OfCurves(fit)


class OfCurves(Analysis):
    """Class by class, the reported parameters and the polynomial at each plotted time. Then the
    class shares."""

    def __init__(self, fit: ClassFit) -> None:
        self._fit, self._model, self._times = fit, growth_of(fit), plotted_times(fit)
        self._layout = fit.latent.layout
        self._point = self._layout.pack(fit.solution)
        self.values = np.concatenate([self._at(self._point), fit.shares])

    def _at(self, point: Floats) -> Floats:
        parameters = self._layout.unpack(point).family
        curves = self._model.linear(parameters, self._times).T
        return np.hstack([self._model.reported(parameters), curves]).ravel()

    def covariance(self, uncertainty: Uncertainty) -> Floats | None:
        if (covariance := uncertainty.of_parameters) is None:
            return None
        size, first = self._layout.size, self._layout.family.start
        moving = first + np.flatnonzero(covariance.diagonal()[first:size])
        steps = _STEP * np.eye(size)[moving]
        slopes = np.array([self._at(self._point + s) - self._at(self._point - s) for s in steps])
        variances = np.einsum("pv,pq,qv->v", slopes, covariance[np.ix_(moving, moving)], slopes)
        return np.concatenate([variances / (2 * _STEP) ** 2, covariance.diagonal()[size:]])

    def result(self, estimates: Estimates) -> dict[str, Any]:
        fit, labels = self._fit, self._model.labels()
        width = len(labels) + len(self._times)
        shown = [c for c in range(fit.k) if c not in fit.tiny_classes]
        rows = [
            {"item": "", "answer": "share", "class": c + 1}
            | estimates.row(fit.k * width + c, "probability", fit.n)
            for c in range(fit.k if fit.k > 1 else 0)
        ]
        rows += [
            {"item": item, "answer": answer, "class": c + 1} | estimates.row(c * width + at, scale)
            for at, (item, answer, scale) in enumerate(labels)
            for c in shown
        ]
        bands = [
            {"class": c + 1, "time": time} | self._band(estimates.row(c * width + at))
            for c in shown
            for at, time in enumerate(self._times.tolist(), len(labels))
        ]
        return {"rows": rows, "bands": bands, "has_units": True}

    def _band(self, linear: dict[str, Any]) -> dict[str, float | None]:
        error = linear["se"]
        has_band = error is not None and (self._model.link == "identity" or error < _UNBOUNDED)
        ends = ("estimate", "low", "high")
        known = ends if has_band else ends[:1]
        means = self._model.mean(np.array([linear[end] for end in known])).tolist()
        return dict.fromkeys(ends) | dict(zip(known, means, strict=True))
