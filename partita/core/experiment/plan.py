"""Plans: what a user asked of one analysis, and how that becomes runs and an answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from importlib import import_module
from typing import Any, ClassVar

from partita.core.data.table import Table
from partita.core.errors import unknown_name
from partita.core.experiment.run import Conclusion, Run
from partita.core.experiment.spec import Spec
from partita.core.experiment.values import as_json
from partita.core.plugins.registry import Registry

ANALYSES = {
    "classes": "partita.core.classes.plan.ClassPlan",
    "tree": "partita.core.trees.plan.TreePlan",
    "table": "partita.core.contingency.plan.TablePlan",
}


@dataclass(frozen=True, kw_only=True)
class Plan(ABC):
    """Fields are the command's options, which are also Python keywords and study-file keys.

    They hold the values as the user gave them ("1-8", [1, 2], 3); `grid` parses and checks them.
    """

    analysis: ClassVar[str]

    def extra_columns(self) -> tuple[str, ...]:
        """Columns to read beside those that are analysed."""
        return ()

    def reading_defaults(self) -> dict[str, Any]:
        """Keywords for `read_table` that this analysis needs unless the user says otherwise."""
        return {}

    @abstractmethod
    def grid(self, table: Table, registry: Registry) -> Sequence[Spec]:
        """The runs to do. Raises InputError for options that are wrong."""

    def follow_ups(
        self, table: Table, registry: Registry, runs: Mapping[Spec, Run]
    ) -> Sequence[Spec]:
        """Work that depends on the grid's runs. Asked again until it names nothing new."""
        return ()

    @abstractmethod
    def conclude(self, table: Table, runs: Mapping[Spec, Run]) -> Conclusion:
        """The answer, from all runs with their follow-ups. Some may have failed."""

    def settings(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        blank = type(self)()
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        plain = {name: as_json(value) for name, value in given.items()}
        return {name: v for name, v in plain.items() if v != as_json(getattr(blank, name))}


def plan_class(analysis: str) -> type[Plan]:
    """The plan of the analysis with that name. Importing it imports the analysis's specs."""
    if analysis not in ANALYSES:
        raise unknown_name("analysis", analysis, ANALYSES)
    module, _, name = ANALYSES[analysis].rpartition(".")
    found: type[Plan] = getattr(import_module(module), name)
    return found
