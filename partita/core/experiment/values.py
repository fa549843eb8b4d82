"""Option values as plain JSON."""

from collections.abc import Mapping
from typing import Any


def as_json(value: Any) -> Any:
    """An option's value with ranges, tuples, arrays and paths made plain."""
    if value is None or isinstance(value, str | bool):
        return value
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [as_json(item) for item in value]
    return str(value)
