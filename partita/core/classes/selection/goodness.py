"""The model against the table of answer patterns, among those who answered every item."""

import numpy as np

from partita.core.classes.model.fit import ClassFit
from partita.core.numerics.arrays import Floats


def has_pattern_table(fit: ClassFit) -> bool:
    """Whether the model gives each pattern of answers one probability."""
    table = fit.patterns.table
    is_plain = not table.extras and table.unit == "row"
    return is_plain and all(column.is_categorical for column in table.columns)


def pattern_counts(fit: ClassFit) -> tuple[Floats, Floats]:
    """For each complete pattern that occurs, its count and the log of its expected count."""
    table = fit.patterns.table
    complete = table.shared.get(
        "complete", None, lambda: np.all([c.answered() for c in table.columns], axis=0)
    )
    observed = table.weights[complete]
    return observed, fit.unit_loglik[complete] + np.log(observed.sum() or 1.0)


def g2(observed: Floats, log_expected: Floats) -> float:
    return 2 * float(observed @ (np.log(observed) - log_expected))
