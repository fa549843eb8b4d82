"""The follow-up that gives standard errors, odds ratios of covariates, and outcomes by class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.inference.analyses import (
    Analysis,
    OfMembership,
    OfOneStep,
    OfOutcome,
    OfParameters,
    Uncertainty,
)
from partita.core.classes.inference.bootstrap import covariance_over, resampled
from partita.core.classes.inference.estimates import Estimates
from partita.core.classes.inference.logit import Odds
from partita.core.classes.inference.third_step import Assignment
from partita.core.classes.model.covariates import Design
from partita.core.classes.model.fit import ClassFit
from partita.core.classes.model.groups import Grouped
from partita.core.data.sampling import Sampling
from partita.core.data.table import Table
from partita.core.experiment.run import Outcome
from partita.core.experiment.spec import Spec
from partita.core.numerics.arrays import Floats
from partita.core.numerics.parallel import parallel_map

ONE_STEP = "one-step"


@dataclass(frozen=True, kw_only=True)
class InferenceSpec(Spec):
    """Its artifacts are `of_parameters`, `of_covariates` and `of_outcomes`."""

    analysis = "classes.inference"
    name_lists = ("covariates", "outcomes")

    fitted: ClassSpec
    errors: str
    """analytic, robust, opg or bootstrap."""
    resamples: int | None = None
    group: str | None = None
    of_parameters: bool = False
    covariates: tuple[str, ...] | None = None
    covariate_method: str | None = None
    reference_class: int = 1
    outcomes: tuple[str, ...] | None = None
    outcome_method: str | None = None

    @property
    def needs(self) -> tuple[Spec, ...]:
        return (self.fitted,)

    def compute(self, table: Table, needed: Sequence[Outcome]) -> Outcome:
        fit = self.fitted.restored(table, needed[0])
        sampling, analyses = fit.sampling(self.group), self._analyses(fit, table.weights)
        how: dict[str, Any] = {"errors": self.errors, "resamples": self.resamples, "obstacle": None}
        how |= {"group": self.group, "draws": sampling.draws, "weighting": table.weighting}
        if self.resamples:
            draws = self._draws(fit, sampling)
        else:
            uncertainty = Uncertainty(fit, self.errors, sampling)
            how["obstacle"] = uncertainty.obstacle
        artifacts: dict[str, dict[str, Any]] = {}
        for at, (key, analysis) in enumerate(analyses):
            values, gaps = analysis.values, []
            if self.resamples:
                covariance = covariance_over(
                    draws[at], sampling, is_diagonal=key == "of_parameters"
                )
                gaps = [int(np.isnan(draws[at][:, ~np.isnan(values)]).any(axis=1).sum())]
            else:
                found = analysis.covariance(uncertainty)
                covariance = np.full(len(values), np.nan) if found is None else found
            result = analysis.result(Estimates(values, covariance, sampling.df))
            stored = artifacts.setdefault(key, how | self._about(key, fit))
            # Each outcome adds to the same lists.
            for name, each in (result | {"resamples_with_gaps": gaps}).items():
                stored[name] = stored[name] + each if name in stored else each
        return Outcome(artifacts=artifacts)

    def parameters_of(self, fit: ClassFit) -> Analysis:
        return OfParameters(fit)

    def _analyses(self, fit: ClassFit, weights: Floats) -> list[tuple[str, Analysis]]:
        table, assignment = fit.source, Assignment(fit, weights)
        found: list[tuple[str, Analysis]] = []
        if self.of_parameters:
            found.append(("of_parameters", self.parameters_of(fit)))
        if self.covariates:
            structure = fit.estimate.structure
            by = structure.by if isinstance(structure, Grouped) else None
            design = Design.of(table, table.named(self.covariates), by)
            odds = Odds(design, fit.k, self.reference_class - 1)
            if self.covariate_method == ONE_STEP:
                found.append(("of_covariates", OfOneStep(fit, weights, odds)))
            else:
                method = str(self.covariate_method)
                found.append(("of_covariates", OfMembership(method, assignment, odds)))
        return found + [
            ("of_outcomes", OfOutcome(str(self.outcome_method), assignment, table.column(name)))
            for name in table.named(self.outcomes)
        ]

    def _draws(self, fit: ClassFit, sampling: Sampling) -> list[Floats]:
        """For each analysis, its values in each resample."""

        def values_of(again: ClassFit, weights: Floats) -> list[Floats]:
            return [analysis.values for _, analysis in self._analyses(again, weights)]

        def draw(number: int) -> Sequence[Floats]:
            return resampled(fit, sampling, self.rng(number), values_of)

        draws = parallel_map(draw, range(self.resamples or 0), is_progress=True)
        return [np.array(each) for each in zip(*draws, strict=True)]

    def _about(self, key: str, fit: ClassFit) -> dict[str, Any]:
        if key == "of_parameters":
            return {}
        return {
            "method": self.covariate_method if key == "of_covariates" else self.outcome_method,
            "can_be_corrected": Assignment(fit, fit.source.weights).can_be_corrected,
        }
