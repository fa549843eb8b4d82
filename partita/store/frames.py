"""Query results as DataFrames."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields

import numpy as np
import pandas as pd
from sqlalchemy import Connection, select

from partita.core.numerics.arrays import Floats
from partita.store import schema
from partita.store.arrays import decode_levels
from partita.store.batches import rows_among
from partita.store.fields import is_in_experiment
from partita.store.listing import ListedExperiment, ListedRun
from partita.store.tabulating import tabulate


def runs_frame(runs: Sequence[ListedRun]) -> pd.DataFrame:
    return pd.DataFrame(tabulate(runs))


def experiments_frame(experiments: Sequence[ListedExperiment]) -> pd.DataFrame:
    rows = [vars(each) | {"tags": ", ".join(each.tags)} for each in experiments]
    frame = pd.DataFrame(rows, columns=[field.name for field in fields(ListedExperiment)])
    return frame.astype({"recommended": "Int64"})


def levels_frame(
    connection: Connection, ids: Sequence[int], experiment: int | None
) -> pd.DataFrame:
    series = schema.series.c
    query = select(series.run_id, series.name, series.numbers)
    query = query.order_by(series.run_id, series.source_id, series.position)
    if experiment is not None:
        query = query.where(is_in_experiment(series.source_id, experiment))
    levels: dict[int, dict[str, Floats]] = defaultdict(dict)
    for run, name, numbers in rows_among(connection, query, series.run_id, ids):
        levels[run][name] = decode_levels(numbers)
    lengths = [max(map(len, named.values())) for named in levels.values()]
    starts = np.cumsum([0, *lengths])
    columns: dict[str, Floats] = defaultdict(lambda: np.full(starts[-1], np.nan))
    for start, named in zip(starts, levels.values(), strict=False):
        for name, values in named.items():
            columns[name][start : start + len(values)] = values
    level = np.arange(starts[-1]) - np.repeat(starts[:-1], lengths) + 1
    return pd.DataFrame({"run": np.repeat(list(levels), lengths), "level": level, **columns})
