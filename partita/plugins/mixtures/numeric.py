"""Mixtures for measurements and counts, alone or beside categories."""

from dataclasses import dataclass, replace

import numpy as np

from partita.core.errors import InputError
from partita.core.plugins.base import parameter
from partita.core.table import Column, Kind, Table
from partita.plugins.mixtures.independent import Independent


@dataclass(frozen=True)
class Mixed(Independent):
    """Columns of any kinds, independent within a class.

    Each column follows its type: categories are multinomial, measurements normal and counts
    Poisson. With `variances=equal`, a measurement has one variance for all classes.
    """

    name = "mixed"
    variances: str = parameter("free", choices=["free", "equal"])

    @property
    def has_equal_variances(self) -> bool:
        return self.variances == "equal"


@dataclass(frozen=True)
class Gaussian(Mixed):
    """Latent profiles: within a class, each column is normal with its own mean.

    With `variances=free` a class can shrink onto one value, where the likelihood has no
    maximum; such a fit is flagged as degenerate. `variances=equal` prevents it.
    """

    name = "gaussian"

    def as_modelled(self, table: Table) -> Table:
        return _as_numbers(table, "continuous", self.name)


@dataclass(frozen=True)
class Poisson(Independent):
    """Counts: within a class, each column is Poisson with its own rate."""

    name = "poisson"

    def as_modelled(self, table: Table) -> Table:
        counts = _as_numbers(table, "count", self.name)
        for column in counts.columns:
            if len(wrong := column.values[(column.values < 0) | (column.values % 1 > 0)]):
                raise InputError(
                    f"Model 'poisson' needs whole numbers from 0, but column {column.name!r} holds "
                    f"{wrong[0]:g}. Leave it out with --exclude, or use --model mixed."
                )
        return counts


def _as_numbers(table: Table, kind: Kind, model: str) -> Table:
    def converted(column: Column) -> Column:
        if column.kind == "nominal" and not column.scores and len(column.categories) > 2:
            raise InputError(
                f"Model {model!r} needs numbers, but column {column.name!r} holds words with no "
                "order. Leave it out with --exclude, or use --model mixed."
            )
        values = np.asarray(column.numbers())
        return Column(name=column.name, label=column.label, kind=kind, values=values)

    return replace(table, columns=tuple(map(converted, table.columns)), extras=())
