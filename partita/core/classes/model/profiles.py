"""What the classes look like, in one form for every model."""

from typing import Any

import numpy as np

from partita.core.classes.model.fit import ClassFit
from partita.core.data.table import Column
from partita.core.experiment.run import plain_number
from partita.core.numerics.arrays import Floats


def profiles(fit: ClassFit) -> list[dict[str, Any]]:
    """One JSON row for each category, and two (mean, sd) for each numeric column.

    They are averages weighted by the posteriors. Where columns are independent within a class,
    that makes them the model's own probabilities and means.
    """
    table = fit.patterns.table
    by_class = fit.pattern_posteriors.T * table.weights
    with np.errstate(invalid="ignore"):  # a class in which nobody answered
        return [row for column in table.columns for row in _describe(column, by_class)]


def _describe(column: Column, by_class: Floats) -> list[dict[str, Any]]:
    def row(statistic: str, values: Floats, category: str | None = None) -> dict[str, Any]:
        plain = list(map(plain_number, values.tolist()))
        described = {"variable": column.name, "statistic": statistic, "category": category}
        return described | {"values": plain}

    if column.is_categorical:
        counts = np.array([column.counts(weights) for weights in by_class]).T
        shares = zip(counts / counts.sum(axis=0), column.categories, strict=True)
        return [row("probability", values, category) for values, category in shares]
    answered = column.answered()
    values, weights = column.values[answered], by_class[:, answered]
    weights = weights / weights.sum(axis=1, keepdims=True)
    means = weights @ values
    variances = (weights * (values - means[:, None]) ** 2).sum(axis=1)
    return [row("mean", means), row("sd", np.sqrt(variances))]
