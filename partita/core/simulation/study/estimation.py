"""The estimates of the model with the true k, beside the true values of its parameters."""

from functools import cache

import numpy as np

from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.plan import ClassPlan
from partita.core.experiment.run import Outcome, Run
from partita.core.experiment.runner import Part
from partita.core.experiment.spec import Spec
from partita.core.numerics.arrays import Floats, Ints
from partita.core.simulation.design import TrueValues
from partita.core.simulation.study.scores import against_truth, best_with, methods_of

_ROUNDING = 1e-6


def estimated(part: Part, truth: Ints, values: TrueValues) -> Outcome:
    """The artifact `estimates`, for the best model and then for each of `methods_of`.

    It has three rows, with a column for each parameter and class: the true value, the estimate,
    and whether the 95% interval holds the true value. NaN marks what the fit does not give.
    """
    plan, runs = part.plan, part.runs()
    if not values or not isinstance(plan, ClassPlan):
        return Outcome()
    true = np.array([*values.values()], np.float64)

    @cache
    def of(spec: Spec | None) -> Floats:
        found = np.full((3, *true.shape), np.nan)
        found[0] = true
        if isinstance(spec, ClassSpec):
            places = {key: at for at, key in enumerate(values)}
            classes = _true_classes(part, runs[spec], truth, spec.k)
            asked = plan.replace(errors=plan.errors or "analytic")
            inference = next(asked.inference(part.table, spec))
            outcome = inference.compute(inference.input(part.table), [runs[spec].own])
            for row in outcome.artifacts["of_parameters"]["rows"]:
                if (at := places.get((row["item"], row["answer"]))) is not None:
                    c = classes[row["class"] - 1]
                    found[1:, at, c] = row["estimate"], _covers(row, true[at, c])
        return found.reshape(3, -1)

    each = [of(best_with(m | {"k": true.shape[1]}, runs)) for m in ({}, *methods_of(part))]
    return Outcome(artifacts={"estimates": np.array(each, np.float32)})


def _true_classes(part: Part, run: Run, truth: Ints, k: int) -> Ints:
    """For each of the run's classes, the true one: the matching that the most rows agree with."""
    from scipy.optimize import linear_sum_assignment

    counts, found = np.zeros((k, k)), against_truth(part, run, truth)[:k]
    counts[: found.shape[0], : found.shape[1]] = found
    return np.asarray(linear_sum_assignment(-counts.T)[1])


def _covers(row: dict[str, float | None], value: float) -> float:
    low, high = row["low"], row["high"]
    if low is None or high is None:
        return np.nan
    return float(low - _ROUNDING <= value <= high + _ROUNDING)
