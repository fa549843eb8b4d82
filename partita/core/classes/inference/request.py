"""The options of `partita classes` that ask for inference, checked before anything is fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from partita.core import parsing
from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.inference.spec import ONE_STEP, InferenceSpec
from partita.core.classes.model.covariates import Design, check_categories
from partita.core.data.names import as_texts
from partita.core.data.sampling import Sampling
from partita.core.data.table import Table
from partita.core.errors import InputError, unknown_name

THREE_STEP_METHODS = ("ml", "bch", "uncorrected")
ERRORS = ("analytic", "robust", "opg", "bootstrap")
DEFAULT_RESAMPLES = 500
FEWEST_RESAMPLES = 20
MOST_RESAMPLES = 100_000

_NEEDS = {
    "covariate_method": "covariates",
    "reference_class": "covariates",
    "outcome_method": "outcomes",
}


@dataclass(frozen=True, kw_only=True)
class InferenceOptions:
    covariates: Any = None
    covariate_method: Any = None
    reference_class: Any = None
    outcomes: Any = None
    outcome_method: Any = None
    errors: Any = None
    error_resamples: Any = None
    group: Any = None

    def inference_columns(self) -> list[str]:
        """As given: only the data can say which commas separate names."""
        return as_texts([self.covariates, self.outcomes, self.group])

    def group_column(self) -> str | None:
        return next(iter(as_texts(self.group)), None)

    def one_step_covariates(self) -> list[str]:
        """Those that take part in fitting the classes, which they do only when told to."""
        return as_texts(self.covariates) if self._covariate_method() == ONE_STEP else []

    def check_inference(self, table: Table, class_counts: Sequence[int]) -> None:
        if len(table.named(self.group)) > 1:
            raise InputError("--group takes one column. Of nested groups, name the largest unit.")
        for option, needed in _NEEDS.items():
            if getattr(self, option) is not None and not table.named(getattr(self, needed)):
                raise InputError(
                    f"--{option.replace('_', '-')} needs --{needed}. Name some columns."
                )
        if self.error_resamples is not None and self._errors(table) != "bootstrap":
            raise InputError("--error-resamples needs --errors bootstrap.")
        if self.reference_class is not None:
            parsing.whole_number(self.reference_class, "reference_class", 1, max(class_counts))
        if covariates := table.named(self.covariates):
            Design.of(table, covariates)
        for name in table.named(self.outcomes):
            _check_outcome(table, name)
        self._choices(table)

    def inference(self, table: Table, fitted: ClassSpec) -> Iterator[InferenceSpec]:
        """One class has parameters, but nothing for a covariate or an outcome to differ between."""
        choices = self._choices(table)
        if fitted.k == 1:
            choices |= dict.fromkeys(
                ["covariates", "covariate_method", "outcomes", "outcome_method"]
            )
        if choices["reference_class"] > fitted.k:
            choices["reference_class"] = 1
        if choices["of_parameters"] or choices["covariates"] or choices["outcomes"]:
            yield InferenceSpec(fitted=fitted, **choices)

    def reference(self) -> int:
        return parsing.whole_number(self.reference_class or 1, "reference_class", 1, 100)

    def _choices(self, table: Table) -> dict[str, Any]:
        errors, resamples = self._errors(table), None
        if errors == "bootstrap":
            given = DEFAULT_RESAMPLES if self.error_resamples is None else self.error_resamples
            resamples = parsing.whole_number(
                given, "error_resamples", FEWEST_RESAMPLES, MOST_RESAMPLES
            )
        outcome_method = _one_of(self.outcome_method or "bch", "outcome method", THREE_STEP_METHODS)
        covariates = tuple(table.named(self.covariates)) or None
        outcomes = tuple(table.named(self.outcomes)) or None
        return {
            "errors": errors,
            "resamples": resamples,
            "group": self.group_column(),
            "of_parameters": self.errors is not None
            or bool(self.group_column() and not (covariates or outcomes)),
            "covariates": covariates,
            "covariate_method": covariates and self._covariate_method(),
            "reference_class": self.reference(),
            "outcomes": outcomes,
            "outcome_method": outcomes and outcome_method,
        }

    def _covariate_method(self) -> str:
        methods = (*THREE_STEP_METHODS, ONE_STEP)
        return _one_of(self.covariate_method or "ml", "covariate method", methods)

    def _errors(self, table: Table) -> str:
        errors = _one_of(self.errors or "analytic", "kind of standard errors", ERRORS)
        if Sampling.of(table, self.group_column()).is_simple:
            return errors
        if errors == "opg":
            raise InputError(
                "--errors opg takes respondents for a simple random sample, which is wrong with "
                "sampling weights or groups. Use --errors robust or bootstrap."
            )
        return "robust" if errors == "analytic" else errors


def _one_of(given: Any, what: str, choices: Sequence[str]) -> str:
    if (name := str(given).strip().lower()) not in choices:
        raise unknown_name(what, str(given), choices)
    return name


def _check_outcome(table: Table, name: str) -> None:
    column = table.column(name)
    given = column.values[column.answered()]
    if not len(given) or given.min() == given.max():
        raise InputError(
            f"The outcome {name!r} has {'one value' if len(given) else 'no values'} among those "
            "who answered the items, so the classes cannot differ on it. Leave it out."
        )
    check_categories(column, "outcome", round(table.weights[column.answered()].sum()))
