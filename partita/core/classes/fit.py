"""A mixture with its parameters, beside a table: what indices score and what predicts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from partita.core.arrays import Floats, Ints
from partita.core.classes.mixture import Mixture, Parameters, mix
from partita.core.classes.patterns import Patterns, patterns_of
from partita.core.errors import InputError
from partita.core.plugins.registry import Registry
from partita.core.runs import Outcome, Run
from partita.core.table import Table

_PARAMETER = "parameter."


def modelled(table: Table, model: Mixture) -> Table:
    """`model.as_modelled(table)`, made once so that all runs share what is derived from it."""
    return table.shared.get("as modelled", model, lambda: model.as_modelled(table))


@dataclass(frozen=True, eq=False)
class ClassFit:
    """Classes count from 0 here, in order of falling share. Users see them from 1."""

    source: Table
    """The table as it was read, with its extra columns."""
    model: Mixture
    shares: Floats
    parameters: Parameters

    @classmethod
    def of_outcome(cls, table: Table, model: Mixture, outcome: Outcome) -> ClassFit:
        stored = outcome.artifacts
        names = [name for name in stored if name.startswith(_PARAMETER)]
        parameters = {name.removeprefix(_PARAMETER): stored[name] for name in names}
        return cls(table, model, stored["shares"], parameters)

    @classmethod
    def restore(cls, run: Run, table: Table, registry: Registry) -> ClassFit:
        """A stored run's model on any table that is coded like the one it was fitted to."""
        if run.analysis != "classes" or run.status != "done":
            raise InputError(
                f"Run {run.id} holds no fitted classes: it is a {run.analysis} run that is "
                f"{run.status}. Choose a finished run of `partita classes` from `partita runs`."
            )
        described = run.spec["fields"]["model"]
        model = registry.find(Mixture, described["name"])(**described["parameters"])
        return cls.of_outcome(table, model, run.own)

    def artifacts(self) -> dict[str, Any]:
        parameters = {_PARAMETER + name: array for name, array in self.parameters.items()}
        return {"shares": self.shares, **parameters}

    @property
    def k(self) -> int:
        return len(self.shares)

    @property
    def n(self) -> int:
        return self.source.n

    @property
    def table(self) -> Table:
        """The table with each column of the kind that the model fits it as."""
        return modelled(self.source, self.model)

    @property
    def patterns(self) -> Patterns:
        return patterns_of(self.table)

    @property
    def n_params(self) -> int:
        return self.k - 1 + self.model.n_parameters(self.patterns.table, self.k)

    @cached_property
    def _mixed(self) -> tuple[Floats, Floats]:
        return mix(self.model.log_density(self.patterns.table, self.parameters), self.shares)

    @property
    def pattern_loglik(self) -> Floats:
        """The log probability of each distinct row."""
        return self._mixed[0]

    @property
    def pattern_posteriors(self) -> Floats:
        return self._mixed[1]

    @cached_property
    def pattern_labels(self) -> Ints:
        return np.asarray(self.pattern_posteriors.argmax(axis=1))

    @cached_property
    def loglik(self) -> float:
        return float(self.patterns.table.weights @ self.pattern_loglik)

    @property
    def posteriors(self) -> Floats:
        """(rows, k): the probability that each row is in each class."""
        return self.pattern_posteriors[self.patterns.of_row]

    @cached_property
    def labels(self) -> Ints:
        """Each row's most probable class."""
        return self.pattern_labels[self.patterns.of_row]

    @cached_property
    def uncertainty(self) -> float:
        """E = −Σᵢ Σₖ tᵢₖ ln tᵢₖ over the posteriors t."""
        posteriors = self.pattern_posteriors
        by_row = np.einsum("ik,ik->i", posteriors, np.log(np.maximum(posteriors, 1e-300)))
        return -float(self.patterns.table.weights @ by_row)

    @cached_property
    def log_marginals(self) -> Floats | None:
        """For each column, ln p(values | modal partition), where the model has that."""
        return self.model.log_marginals(self.patterns.table, self.pattern_labels, self.k)
