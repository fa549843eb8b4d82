"""A table described column by column."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from partita.core.data.description import MissingPattern, intraclass_correlation, missing_patterns
from partita.core.data.table import Column, Table


@dataclass(frozen=True, repr=False)
class TableDescription:
    """A table's first extra column, if it has one, gives the groups."""

    table: Table

    @property
    def group(self) -> Column | None:
        return self.table.extras[0] if self.table.extras else None

    @property
    def groups(self) -> int:
        return len(np.unique(self.group.values[self.group.answered()])) if self.group else 0

    @cached_property
    def described(self) -> list[dict[str, Any]]:
        """Each column as plain values."""
        return [self._describe(column) for column in self.table.columns]

    @cached_property
    def patterns(self) -> list[MissingPattern]:
        return missing_patterns(self.table)

    def _describe(self, column: Column) -> dict[str, Any]:
        weights, answered = self.table.weights, column.answered()
        described: dict[str, Any] = {
            "name": column.name,
            "label": column.label,
            "type": column.kind,
            "missing": float(weights[~answered].sum() / weights.sum()),
        }
        values, weights = column.values[answered], weights[answered]
        if column.is_categorical:
            counts = column.counts(self.table.weights)
            described |= {"categories": list(column.categories), "counts": counts.tolist()}
            described["scores"] = list(column.scores)
        elif len(values):
            mean = float(np.average(values, weights=weights))
            described |= {"min": float(values.min()), "max": float(values.max()), "mean": mean}
        if self.group:
            described["icc"] = intraclass_correlation(column, self.group, self.table.weights)
        return described
