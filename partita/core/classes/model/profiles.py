"""Each class's distribution of each column, under the model's parameters."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from partita.core.classes.model.fit import ClassFit
from partita.core.data.table import MISSING, Column
from partita.core.experiment.run import plain_number
from partita.core.numerics.arrays import Floats

_GRID = 4001
_REACH = 3
"""The grid passes the data's range by this many times that range."""
_MOST_LOST_MASS = 1e-4


def profiles(fit: ClassFit, withheld: Collection[int] = ()) -> list[dict[str, Any]]:
    """One JSON row for each category, and two (mean, sd) for each numeric column."""
    table, rows = fit.patterns.table, []
    given = fit.model.profiles(table, fit.parameters) or {}
    for column in table.columns:
        values = given[column.name] if column.name in given else _marginal(fit, column)
        names: list[tuple[str, str | None]] = [("probability", each) for each in column.categories]
        for (statistic, category), by_class in zip(
            names or [("mean", None), ("sd", None)], values.T.tolist(), strict=True
        ):
            shown = [None if c in withheld else plain_number(v) for c, v in enumerate(by_class)]
            described = {"variable": column.name, "statistic": statistic, "category": category}
            rows.append(described | {"values": shown})
    return rows


def _marginal(fit: ClassFit, column: Column) -> Floats:
    """From the density of rows that answer this column alone.

    Where a family cannot give that, the data weighted by the posteriors stand in.
    """
    values, width = _support(column)
    with np.errstate(all="ignore"):
        masses = _density_alone(fit, column, values) * width
        if not (np.abs(masses.sum(axis=1) - 1) < _MOST_LOST_MASS).all():
            answered = column.answered()
            values = column.values[answered]
            masses = (fit.pattern_posteriors.T * fit.patterns.table.weights)[:, answered]
        masses /= masses.sum(axis=1, keepdims=True)
    if column.is_categorical:
        return np.array([np.bincount(values, each, len(column.categories)) for each in masses])
    means = masses @ values
    return np.column_stack([means, np.sqrt((masses * (values - means[:, None]) ** 2).sum(axis=1))])


def _support(column: Column) -> tuple[Any, float]:
    """Values over which to sum a density, and the width of each."""
    if column.is_categorical:
        return np.arange(len(column.categories), dtype=column.values.dtype), 1.0
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    if column.kind == "count":
        return np.arange(min(_REACH * high + 50, 25 * _GRID), dtype=np.float64), 1.0
    margin = _REACH * (high - low)
    values, width = np.linspace(low - margin, high + margin, _GRID, retstep=True)
    return values, float(width)


def _density_alone(fit: ClassFit, column: Column, values: Any) -> Floats:
    """(k, values); NaN if the family takes no missing answers."""
    table = fit.patterns.table.take(np.zeros(len(values), np.intp))
    columns = [
        replace(each, values=np.full_like(each.values, MISSING if each.categories else np.nan))
        for each in table.columns
    ]
    columns[table.names.index(column.name)] = replace(column, values=values)
    try:
        density = fit.model.log_density(replace(table, columns=tuple(columns)), fit.parameters)
    except (ValueError, IndexError, ArithmeticError):
        return np.full((fit.k, len(values)), np.nan)
    return np.nan_to_num(np.exp(density.T))
