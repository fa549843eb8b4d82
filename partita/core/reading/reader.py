"""Reading a table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from partita.core.reading.options import ReadOptions
from partita.core.table import Column, Table


def read_table(data: Any, *, extras: Sequence[str] = (), **options: Any) -> Table:
    """Read a path, a DataFrame or an array. The keywords are the fields of ReadOptions."""
    chosen = ReadOptions(**options)
    is_file = isinstance(data, str | Path)
    frame = (pd.read_csv(data) if is_file else pd.DataFrame(data)).rename(columns=str)
    names = [name for name in frame if name not in (chosen.id, chosen.weight, *extras)]
    if isinstance(chosen.columns, str):
        first, span, last = chosen.columns.partition("..")
        names = names[names.index(first) : names.index(last) + 1] if span else first.split(",")
    elif chosen.columns:
        names = list(chosen.columns)
    frame = frame.dropna(how="all", subset=names)
    return Table(
        columns=tuple(_column(name, frame[name]) for name in names),
        extras=tuple(_column(name, frame[name]) for name in extras),
        weights=frame[chosen.weight].to_numpy(float) if chosen.weight else np.ones(len(frame)),
        weighting="frequency" if chosen.weight else "none",
        origin=str(Path(data).resolve()) if is_file else "",
        reading={name: value for name, value in options.items() if value},
    )


def _column(name: str, values: "pd.Series[Any]") -> Column:
    codes, found = pd.factorize(values, sort=True)
    if not pd.api.types.is_numeric_dtype(values):
        return Column(name=name, kind="nominal", values=codes, categories=(*map(str, found),))
    if len(found) > 11 or (found.to_numpy() % 1).any():
        return Column(name=name, kind="continuous", values=values.to_numpy(float))
    labels, scores = (*(f"{score:g}" for score in found),), (*map(float, found),)
    return Column(name=name, kind="ordinal", values=codes, categories=labels, scores=scores)
