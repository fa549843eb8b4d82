"""Checks that columns suit a coefficient."""

from collections.abc import Iterable

import numpy as np

from partita.core.data.table import Column, Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.reading.contents import is_unordered

MOST_CATEGORIES = 200


def require_order(table: Table, coefficient: str) -> None:
    for column in filter(is_unordered, table.columns):
        raise InputError(
            f"Coefficient {coefficient!r} needs numbers or ordered answers, but column "
            f"{column.name!r} holds {len(column.categories)} categories that have no order. Use "
            f"{option('coefficient', 'mixed')}, or leave it out: {option('exclude', column.name)}."
        )


def limit_categories(columns: Iterable[Column], coefficient: str, most: int, instead: str) -> None:
    for column in columns:
        distinct = len(column.categories) or len(np.unique(column.values[column.answered()]))
        if distinct > most:
            raise InputError(
                f"Coefficient {coefficient!r} takes up to {most} different answers in a column, "
                f"but {column.name!r} has {distinct:,}. {instead}, or leave it out: "
                f"{option('exclude', column.name)}."
            )
