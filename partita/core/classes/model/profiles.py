"""Each class's distribution of each column, under the model's parameters."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from partita.core.classes.model.composite import Composite, Origin
from partita.core.classes.model.fit import ClassFit
from partita.core.classes.model.free_items import free_items_of
from partita.core.classes.model.layout import Parameters
from partita.core.classes.model.mixture import Mixture
from partita.core.data.disclosure_control import tiny_classes
from partita.core.data.table import MISSING, Column, Table
from partita.core.experiment.run import plain_number
from partita.core.numerics.arrays import Bools, Floats

_GRID = 4001
_REACH = 3
"""The grid passes the data's range by this many times that range."""
_MOST_LOST_MASS = 1e-4


class _Fitted(NamedTuple):
    family: Mixture
    table: Table
    parameters: Parameters
    counts: Floats
    """(rows, k): how often each row counts in each class."""

    @staticmethod
    def of(fit: ClassFit) -> "_Fitted":
        table = fit.patterns.table
        counts = fit.pattern_posteriors * table.weights[:, None]
        return _Fitted(fit.model, table, fit.parameters, counts)


class _Profile(NamedTuple):
    origin: Origin
    values: Floats
    """(k, categories), or (k, 2) means and standard deviations."""
    sizes: Floats
    """Of the classes, among those who answered."""


def profiles(fit: ClassFit, withheld: Collection[int] = ()) -> list[dict[str, Any]]:
    """One JSON row for each category, and two (mean, sd) for each numeric column.

    An item that differs between groups is shown for a class's members of all groups together.
    """
    found: dict[str, list[_Profile]] = {}
    for each in _profiles(_Fitted.of(fit)):
        found.setdefault(each.origin.item, []).append(each)
    return [
        row
        for column in fit.patterns.table.columns
        for row in _rows(column, _pooled(column, found[column.name]), withheld)
    ]


def profiles_by_group(fit: ClassFit) -> list[dict[str, Any]]:
    """The like rows of the items that differ between groups or waves, each with its `group`.

    Values are withheld for a class that has too few members in that group to be anonymous.
    """
    if (free := free_items_of(fit.model)) is None:
        return []
    table, groups = fit.patterns.table, fit.table.column(free.by)
    tiny = [_tiny_within(fit, groups.values == g) for g in range(len(groups.categories))]
    found = sorted(_profiles(_Fitted.of(fit)), key=lambda p: table.names.index(p.origin.item))
    return [
        row | {"group": groups.categories[group]}
        for (item, group), values, _ in found
        if group is not None
        for row in _rows(table.column(item), values, tiny[group])
    ]


def _tiny_within(fit: ClassFit, rows: Bools) -> set[int]:
    sizes = fit.source.weights[rows] @ fit.posteriors[rows]
    return tiny_classes(sizes, fit.labels[rows], fit.source.weighting)


def _rows(column: Column, values: Floats, withheld: Collection[int]) -> Iterator[dict[str, Any]]:
    names: list[tuple[str, str | None]] = [("probability", each) for each in column.categories]
    for (statistic, category), by_class in zip(
        names or [("mean", None), ("sd", None)], values.T.tolist(), strict=True
    ):
        shown = [None if c in withheld else plain_number(v) for c, v in enumerate(by_class)]
        yield {
            "variable": column.name,
            "statistic": statistic,
            "category": category,
            "values": shown,
        }


def _profiles(fit: _Fitted) -> Iterator[_Profile]:
    family, table, parameters, counts = fit
    if isinstance(family, Composite):
        for part, own in family.each(table, parameters):
            origins = dict(zip(part.table.names, part.origins, strict=True))
            for each in _profiles(_Fitted(part.family, part.table, own, counts[part.rows])):
                is_plain = each.origin.group is None
                yield each._replace(origin=origins[each.origin.item]) if is_plain else each
        return
    given = family.profiles(table, parameters) or {}
    for column in table.columns:
        values = given[column.name] if column.name in given else _marginal(fit, column)
        yield _Profile(Origin(column.name), values, column.answered() @ counts)


def _pooled(column: Column, parts: Sequence[_Profile]) -> Floats:
    if len(parts) == 1:
        return parts[0].values
    values, sizes = np.array([p.values for p in parts]), np.array([p.sizes for p in parts]) + 1e-200
    shares = (sizes / sizes.sum(axis=0))[..., None]
    pooled: Floats = (shares * values).sum(axis=0)
    if not column.is_categorical:
        squares = values[..., 1] ** 2 + (values[..., 0] - pooled[:, 0]) ** 2
        pooled[:, 1] = np.sqrt((shares[..., 0] * squares).sum(axis=0))
    return pooled


def _marginal(fit: _Fitted, column: Column) -> Floats:
    """From the density of rows that answer this column alone.

    Where a family cannot give that, the data weighted by the posteriors stand in.
    """
    values, width = _support(column)
    with np.errstate(all="ignore"):
        masses = _density_alone(fit, column, values) * width
        if not (np.abs(masses.sum(axis=1) - 1) < _MOST_LOST_MASS).all():
            answered = column.answered()
            values = column.values[answered]
            masses = fit.counts.T[:, answered]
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


def _density_alone(fit: _Fitted, column: Column, values: Any) -> Floats:
    """(k, values); NaN if the family takes no missing answers."""
    table = fit.table.take(np.zeros(len(values), np.intp))
    columns = [
        replace(each, values=np.full_like(each.values, MISSING if each.categories else np.nan))
        for each in table.columns
    ]
    columns[table.names.index(column.name)] = replace(column, values=values)
    try:
        density = fit.family.log_density(replace(table, columns=tuple(columns)), fit.parameters)
    except (ValueError, IndexError, ArithmeticError):
        return np.full((fit.counts.shape[1], len(values)), np.nan)
    return np.nan_to_num(np.exp(density.T))
