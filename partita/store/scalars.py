"""Parameters and metrics as columns, and back with their types."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, select

from partita.core.plugins.base import Scalar
from partita.store import schema
from partita.store.batches import rows_among

_TRUTHS = {"true": True, "false": False}


def number_columns(value: float | None) -> dict[str, Any]:
    return {
        "value": None if value is None else float(value),
        "exact": str(value).lower() if isinstance(value, int) else None,
    }


def scalar_columns(value: Scalar) -> dict[str, Any]:
    if value is None or isinstance(value, int | float):
        return number_columns(value) | {"text": None}
    return number_columns(None) | {"text": str(value)}


def from_exact(exact: str) -> int:
    return _TRUTHS[exact] if exact in _TRUTHS else int(exact)


def whole_if_possible(value: float) -> float:
    return int(value) if value.is_integer() else value


def read_params(connection: Connection, ids: Iterable[int]) -> dict[int, dict[str, Scalar]]:
    param = schema.param.c
    query = select(param.run_id, param.name, param.value, param.text, param.exact)
    query = query.order_by(param.run_id, param.position)
    found: dict[int, dict[str, Scalar]] = defaultdict(dict)
    for run, name, value, text, exact in rows_among(connection, query, param.run_id, ids):
        found[run][name] = from_exact(exact) if exact else text if value is None else value
    return found
