"""The parameters that vary between runs, and which end of a metric is better."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias

from partita.core.plugins.base import Scalar

Better: TypeAlias = Literal["higher", "lower"]


def varied(records: Iterable[Mapping[str, Scalar]]) -> list[str]:
    """The names whose value is not the same in all records, or that only some have."""
    every = list(records)
    names = dict.fromkeys(name for record in every for name in record)
    return [name for name in names if len({record.get(name) for record in every}) > 1]


def values_taken(
    records: Sequence[Mapping[str, Scalar]], names: Iterable[str]
) -> dict[str, tuple[Scalar, ...]]:
    """The distinct values under each of those names that some record has."""
    taken = {name: dict.fromkeys(record.get(name) for record in records) for name in names}
    given = {name: tuple(v for v in values if v is not None) for name, values in taken.items()}
    return {name: values for name, values in given.items() if values}
