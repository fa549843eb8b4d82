"""The ids of copied rows, and of the runs that a conclusion names."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, Table, func, select, text

RUN_KEYS = {
    *("run", "runs", "follow_ups", "recommended", "advised", "candidates", "rejected", "best"),
    *("smaller", "larger"),
}
"""The keys under which a conclusion's details hold ids of runs."""


def claim_ids(connection: Connection, table: Table, wanted: Iterable[int]) -> dict[int, int]:
    """Unused ids in the same order. An id stays as it is if the table has not yet reached it."""
    is_file = connection.dialect.name == "sqlite"
    sequence = func.pg_get_serial_sequence(table.name, "id")
    if is_file:
        reading = text("SELECT seq FROM sqlite_sequence WHERE name = :name")
        last = connection.scalar(reading, {"name": table.name}) or 0
    else:
        last = connection.scalar(select(func.pg_sequence_last_value(sequence))) or 0
    ids = {}
    for old in sorted(wanted):
        ids[old] = last = max(old, last + 1)
    if ids and not is_file:  # SQLite moves its counter by itself
        connection.execute(select(func.setval(sequence, last)))
    return ids


def renumbered(details: Any, ids: Mapping[int, int], key: str = "") -> Any:
    if isinstance(details, dict) and key != "design":  # a simulation's values are in its keys
        return {
            name: renumbered(each, ids, key if key == "best" else name)
            for name, each in details.items()
        }
    if isinstance(details, list):
        return [renumbered(each, ids, key) for each in details]
    return ids.get(details, details) if key in RUN_KEYS and type(details) is int else details
