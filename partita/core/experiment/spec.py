"""Specs: frozen descriptions of one piece of work, which hold choices and never results."""

from __future__ import annotations

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.experiment.run import Outcome
from partita.core.plugins.base import Plugin, Scalar
from partita.core.plugins.registry import Registry
from partita.core.plugins.versions import plugin_version
from partita.core.version import __version__

_SPEC_CLASSES: dict[str, type[Spec]] = {}


@dataclass(frozen=True, kw_only=True)
class Spec(ABC):
    """Fields are scalars, plugins, other specs, or tuples of those."""

    analysis: ClassVar[str]
    """The stored name of this kind of run. A follow-up's is `parent.own`: `classes.stability`."""

    name_lists: ClassVar[tuple[str, ...]] = ()
    """Fields that hold tuples of column names. `params` shows each as one text."""

    def __init_subclass__(cls) -> None:
        if "analysis" in vars(cls):
            _SPEC_CLASSES[cls.analysis] = cls

    @property
    def needs(self) -> tuple[Spec, ...]:
        """For a follow-up, the runs that it builds on. It is shown with the first."""
        return ()

    def check(self, table: Table) -> None:  # noqa: B027
        """Raise InputError if the table does not suit. Called before anything is stored."""

    @abstractmethod
    def compute(self, table: Table, needed: Sequence[Outcome]) -> Outcome:
        """Do the work. `needed` holds the outcomes of `needs`."""

    @cached_property
    def params(self) -> dict[str, Scalar]:
        """Flat: a plugin's name under its kind, its fields under theirs, then the scalars."""
        flat: dict[str, Scalar] = {}
        for name, value in self._values().items():
            if isinstance(value, Plugin):
                flat[value.kind] = value.name
                for field, each in value.parameters().items():
                    flat[field] = ",".join(each) if isinstance(each, tuple) else each
            elif isinstance(value, str | int | float):
                flat[name] = value
            elif name in self.name_lists and value:
                flat[name] = ",".join(value)
        return flat

    @cached_property
    def description(self) -> dict[str, Any]:
        """All that the result depends on but the table, as JSON values."""
        values = {name: _describe(value) for name, value in self._values().items()}
        return {"analysis": self.analysis, "version": __version__, "fields": values}

    def key(self, table: Table) -> str:
        """The same key is computed once."""
        return _digest([table.fingerprint, self.description])

    def rng(self, *stream: int) -> np.random.Generator:
        """Random numbers that depend on the parameters and `stream`, and on nothing else."""
        lineage = [self.analysis, self.params, [spec.params for spec in self.needs]]
        return np.random.default_rng([int(_digest(lineage), 16), *stream])

    def _values(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def restore_spec(description: Mapping[str, Any], registry: Registry) -> Spec:
    """The spec of a stored run, with today's code. Its analysis must have been imported."""
    values = {name: _restore(value, registry) for name, value in description["fields"].items()}
    try:
        return _SPEC_CLASSES[description["analysis"]](**values)
    except (KeyError, TypeError) as error:
        raise InputError(
            f"This run was made by partita {description['version']} with settings that "
            f"{__version__} does not know. Install that release to repeat it."
        ) from error


def _describe(value: object) -> Any:
    if isinstance(value, Spec):
        return value.description
    if isinstance(value, Plugin):
        identity = {"kind": value.kind, "name": value.name, "version": plugin_version(value)}
        return identity | {"parameters": {n: _describe(v) for n, v in value.parameters().items()}}
    if isinstance(value, tuple):
        return [_describe(item) for item in value]
    return value


def _restore(value: Any, registry: Registry) -> Any:
    if isinstance(value, list):
        return tuple(_restore(item, registry) for item in value)
    if not isinstance(value, dict):
        return value
    if "analysis" in value:
        return restore_spec(value, registry)
    return registry.restored(value)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
