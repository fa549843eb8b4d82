"""`partita.inspect`: how a table is read, column by column."""

from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from partita.core.data.inspection import TableDescription
from partita.core.data.panel import PERSON, TIME
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.options import keywords
from partita.core.options.panels import PanelOptions
from partita.core.options.reading import ReadOptions
from partita.core.options.signatures import takes
from partita.core.reading import read_table
from partita.report.document import Document
from partita.report.inspection import document
from partita.report.result import Documented


@takes(PanelOptions, ReadOptions)
def inspect(
    data: Any, *, group: str | None = None, **options: "Unpack[keywords.Inspect]"
) -> "Inspection":
    """Read `data` as an analysis would, and describe it. Nothing is stored.

    Parameters
    ----------
    data : path, DataFrame or array
    group : str
        A column such as a school, for each column's intraclass correlation.
    """
    given: dict[str, Any] = dict(options)
    waves = PanelOptions(**{name: given.pop(name) for name in ("time", "wave") if name in given})
    panel = waves.panel() if waves.given() else None
    table = read_table(data, extras=[] if group is None else [group], panel=panel, **given)
    table = replace(table, extras=tuple(c for c in table.extras if c.name not in (PERSON, TIME)))
    if len(table.extras) > 1:
        raise InputError(
            f"{option('group')} takes one column. Of nested groups, name the largest unit."
        )
    inspection = Inspection(table)
    if group is not None and not 1 < inspection.groups < table.n:
        raise InputError(
            f"{option('group')} needs at least two groups and more respondents than groups, but "
            f"{group!r} has {inspection.groups:,} for {table.n:,}. Name a column such as a school "
            "or a site."
        )
    return inspection


class Inspection(TableDescription, Documented):
    """How a table was read."""

    @property
    def columns(self) -> pd.DataFrame:
        """Each column's type, missing share, categories or range, and `icc` if there are groups."""
        return pd.DataFrame(self.described).set_index("name")

    @property
    def missingness(self) -> pd.DataFrame:
        """Each set of unanswered columns, with its number and share of respondents."""
        frame = pd.DataFrame(self.patterns)
        return frame.assign(share=frame["n"] / frame["n"].sum())

    def document(self) -> Document:
        return document(self)
