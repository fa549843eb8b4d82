"""`partita.inspect`: how a table is read, column by column."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from partita.api.inspection_exhibits import exhibits
from partita.core.data.description import MissingPattern, intraclass_correlation, missing_patterns
from partita.core.data.table import Column, Table
from partita.core.errors import InputError
from partita.core.exhibits import Exhibit
from partita.core.reading import read_table


def inspect(data: Any, *, group: str | None = None, **options: Any) -> "Inspection":
    """Read `data` as an analysis would, and describe it. Nothing is stored.

    `group` names a column such as a school, for each column's intraclass correlation. The other
    keywords are the reading options.
    """
    table = read_table(data, extras=[] if group is None else [group], **options)
    if len(table.extras) > 1:
        raise InputError("--group takes one column. Of nested groups, name the largest unit.")
    inspection = Inspection(table)
    if group is not None and not 1 < inspection.groups < table.n:
        raise InputError(
            f"--group needs at least two groups and more respondents than groups, but {group!r} "
            f"has {inspection.groups:,} for {table.n:,}. Name a column such as a school or a site."
        )
    return inspection


@dataclass(frozen=True, repr=False)
class Inspection:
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

    @property
    def columns(self) -> pd.DataFrame:
        """Each column's type, missing share, categories or range, and `icc` if there are groups."""
        return pd.DataFrame(self.described).set_index("name")

    @property
    def missingness(self) -> pd.DataFrame:
        """Each set of unanswered columns, with its number and share of respondents."""
        frame = pd.DataFrame(self.patterns)
        return frame.assign(share=frame["n"] / frame["n"].sum())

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

    def __repr__(self) -> str:
        shown = self.columns.filter(["type", "missing", "icc", "categories", "min", "max"])
        return "\n".join([*self.table.notes, repr(shown.round(3))])

    def _repr_html_(self) -> str:
        from partita.report.document import Document
        from partita.report.outline import entries
        from partita.report.render.html import notebook_html

        return notebook_html(
            [
                Document(
                    "", lead=entries([Exhibit("Reading", notes=self.table.notes), *exhibits(self)])
                )
            ]
        )
