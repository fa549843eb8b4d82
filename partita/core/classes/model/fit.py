"""A mixture with its parameters, beside a table: what indices score and what predicts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from partita.core.classes.model.covariates import Design
from partita.core.classes.model.mixture import Mixture, Parameters, mix
from partita.core.classes.model.regression import Regressed, Regression
from partita.core.data.patterns import Patterns, patterns_of
from partita.core.data.table import Table, Variable
from partita.core.errors import InputError
from partita.core.experiment.run import Outcome, Run
from partita.core.experiment.values import as_json
from partita.core.numerics.arrays import Floats, Ints
from partita.core.plugins.registry import Registry

_PARAMETER = "parameter."


def modelled(table: Table, model: Mixture, covariates: Sequence[str] = ()) -> Table:
    """`model.as_modelled(table)`, made once so that all runs share what is derived from it."""

    def make() -> Table:
        return replace(model.as_modelled(table), extras=tuple(map(table.column, covariates)))

    return table.shared.get("as modelled", (model, *covariates), make)


def covariates_of(outcome: Outcome) -> tuple[Variable, ...]:
    """Those of a one-step fit, which new rows need beside the items."""
    return tuple(map(Variable.from_json, outcome.artifacts.get("covariates", ())))


def narrowed(table: Table, names: Sequence[str]) -> Table:
    """The table with only those of its columns, made once for the runs that keep the same."""

    def narrow() -> Table:
        return replace(table, columns=tuple(map(table.column, names)))

    return table if names == table.names else table.shared.get("kept", (*names,), narrow, keep=8)


@dataclass(frozen=True, eq=False)
class ClassFit:
    """A fitted mixture, as an index plugin sees it.

    Classes count from 0 here, in order of falling share. Users see them from 1.
    """

    source: Table
    """The table as it was read, with its extra columns."""
    model: Mixture
    shares: Floats
    parameters: Parameters
    regression: Regression | None = None
    """Of a one-step fit with covariates. The shares are then the means of the priors."""

    @classmethod
    def found(
        cls, table: Table, searched: Mixture, shares: Floats, parameters: Parameters
    ) -> ClassFit:
        """From the solution of a search."""
        if isinstance(searched, Regressed):
            return cls(table, searched.model, shares, *searched.split(parameters))
        return cls(table, searched, shares, parameters)

    @classmethod
    def of_outcome(cls, table: Table, model: Mixture, outcome: Outcome) -> ClassFit:
        stored = outcome.artifacts
        table = narrowed(table, stored.get("kept", table.names))
        names = [name for name in stored if name.startswith(_PARAMETER)]
        parameters = {name.removeprefix(_PARAMETER): stored[name] for name in names}
        variables = covariates_of(outcome)
        regression = Regression(variables, stored["coefficients"]) if variables else None
        return cls(table, model, stored["shares"], parameters, regression)

    @classmethod
    def restore(cls, run: Run, table: Table, registry: Registry) -> ClassFit:
        """A stored run's model on any table that is coded like the one it was fitted to."""
        if run.analysis != "classes" or run.status != "done":
            raise InputError(
                f"Run {run.id} holds no fitted classes: it is a {run.analysis} run that is "
                f"{run.status}. Choose a finished run of `partita classes` from `partita runs`."
            )
        return cls.of_outcome(table, registry.restored(run.spec["fields"]["model"]), run.own)

    def artifacts(self) -> dict[str, Any]:
        parameters = {_PARAMETER + name: array for name, array in self.parameters.items()}
        stored: dict[str, Any] = {"shares": self.shares, **parameters}
        if self.regression is not None:
            stored["covariates"] = [as_json(asdict(each)) for each in self.regression.variables]
            stored["coefficients"] = self.regression.coefficients
        return stored

    def searchable(self) -> tuple[Mixture, Parameters]:
        """The model and parameters with which a search would go on from here."""
        if self.regression is None or self.design is None:
            return self.model, self.parameters
        searched = Regressed(self.model, self.design)
        return searched, searched.joined(self.parameters, self.regression)

    def reordered(self, order: Ints) -> ClassFit:
        parameters = {name: array[order] for name, array in self.parameters.items()}
        regression = self.regression and self.regression.reordered(order)
        return ClassFit(self.source, self.model, self.shares[order], parameters, regression)

    @property
    def covariates(self) -> list[str]:
        return [] if self.regression is None else [v.name for v in self.regression.variables]

    @property
    def design(self) -> Design | None:
        return Design.of(self.source, self.covariates) if self.covariates else None

    @property
    def k(self) -> int:
        return len(self.shares)

    @property
    def n(self) -> int:
        return self.source.n

    @property
    def table(self) -> Table:
        """The table with each column of the kind that the model fits it as."""
        return modelled(self.source, self.model, self.covariates)

    @property
    def patterns(self) -> Patterns:
        return patterns_of(self.table)

    @property
    def n_params(self) -> int:
        return self.k - 1 + self.searchable()[0].n_parameters(self.patterns.table, self.k)

    @cached_property
    def log_priors(self) -> Floats:
        """(k,), or with covariates (distinct rows, k)."""
        if self.regression is None:
            return np.log(self.shares)
        return self.regression.log_priors(self.patterns.table, self.shares)

    @cached_property
    def _mixed(self) -> tuple[Floats, Floats]:
        density = self.model.log_density(self.patterns.table, self.parameters)
        if self.regression is None:
            return mix(density, self.shares)
        return mix(density + self.log_priors, np.ones(self.k))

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

    def by_pattern(self, weights: Floats) -> Floats:
        """The rows' weights, summed for each distinct row."""
        return np.bincount(self.patterns.of_row, weights).astype(np.float64)

    def assigned_by_true(self, by_pattern: Floats) -> Floats:
        """(k, k): the expected number of respondents by assigned class and true class."""
        counts = self.pattern_posteriors.T * by_pattern
        return np.array([np.bincount(self.pattern_labels, c, self.k) for c in counts], float).T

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
