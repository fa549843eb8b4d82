"""Statements over more rows than a database takes at once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table

_MOST_VALUES = 5000


def rows_among(
    connection: Connection, query: Select[Any], column: ColumnElement[Any], values: Iterable[Any]
) -> Iterator[Any]:
    """The query's rows whose `column` has one of the values."""
    wanted = sorted(set(values))
    for start in range(0, len(wanted), _MOST_VALUES):
        batch = wanted[start : start + _MOST_VALUES]
        is_span = isinstance(batch[0], int) and batch[-1] - batch[0] == len(batch) - 1
        among = column.between(batch[0], batch[-1]) if is_span else column.in_(batch)
        yield from connection.execute(query.where(among))


def insert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        connection.execute(table.insert(), rows)
