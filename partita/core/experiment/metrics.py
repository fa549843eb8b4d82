"""What is known of metrics and parameters by their names, whatever the analysis."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias

from partita.core.plugins.base import Plugin, Scalar

Better: TypeAlias = Literal["higher", "lower"]

JUDGED_BY: dict[str, dict[str, Better]] = {
    "classes": {"bic": "lower", "asw": "higher", "stability_ari": "higher"},
    "tree": {"stat": "higher", "sd": "lower"},
    "table": {"bic": "lower", "aic": "lower"},
}
"""The first ranks the runs of a sweep; the others break its ties."""

_WITHOUT_INDEX: dict[str, Better] = {"loglik": "higher", "p_value": "lower"}


def directions(plugins: Iterable[type[Plugin]]) -> dict[str, Better]:
    """For the metrics of those plugins that are indices, and for the analyses' own."""
    found = dict(_WITHOUT_INDEX)
    for judges in JUDGED_BY.values():
        found |= judges
    for plugin in plugins:
        if plugin.kind == "index" and (better := getattr(plugin, "better", None)):
            found[plugin.name] = better
    return found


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
