"""What `partita classes` does: a grid over k, stability for a shortlist, a recommendation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from numbers import Real
from typing import Any

from partita.core import parsing
from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.inference.request import MOST_RESAMPLES, InferenceOptions
from partita.core.classes.model.mixture import Mixture
from partita.core.classes.model.structure import Structure
from partita.core.classes.selection.choice import Choice
from partita.core.classes.selection.likelihood_ratio import LikelihoodRatioSpec, check_testable
from partita.core.classes.selection.stability import StabilitySpec
from partita.core.classes.selection.truth import TRUTH_INDICES, known_labels
from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.experiment import grid
from partita.core.experiment.plan import Plan
from partita.core.experiment.run import Conclusion, Run
from partita.core.experiment.spec import Spec
from partita.core.plugins.index import Index, chosen_indices
from partita.core.plugins.registry import Registry

DEFAULT_MOST_CLASSES = 10
MOST_CLASSES = 100
MOST_STARTS = 100_000

_MODEL_OF_KIND = {
    "nominal": "categorical",
    "ordinal": "categorical",
    "continuous": "gaussian",
    "count": "poisson",
}


@dataclass(frozen=True, kw_only=True)
class ClassPlan(InferenceOptions, Plan):
    analysis = "classes"

    k: Any = None
    model: Any = None
    structure: Any = None
    starts: Any = None
    tol: Any = None
    bootstrap: Any = 100
    blrt: Any = 0
    select_variables: Any = False
    truth: Any = None
    index: Any = None
    seed: Any = 0
    set: Mapping[str, Any] = field(default_factory=dict)

    def extra_columns(self) -> tuple[str, ...]:
        truth = () if self.truth is None else (str(self.truth),)
        return (*truth, *self.inference_columns())

    def reading_defaults(self) -> dict[str, Any]:
        required = self.one_step_covariates()
        return {"required": required} if required else {}

    def grid(self, table: Table, registry: Registry) -> list[ClassSpec]:
        self._resamples()
        if self.truth is not None:
            known_labels(table, str(self.truth))
        models = [registry.find(Mixture, name) for name in self._model_names(table)]
        indices = self._indices(registry, "of_fit", "of_partition")
        structures = self._structures(table, registry)
        grid.check_parameter_names(
            [*models, *map(type, structures), *map(type, self._indices(registry))], self.set
        )
        starts = self.starts
        if starts is not None:
            starts = parsing.whole_number(starts, "starts", 1, MOST_STARTS)
        specs: list[ClassSpec] = []
        for model, structure in grid.crossed(grid.variants(models, self.set), structures):
            one = ClassSpec(
                model=model,
                structure=structure,
                k=1,
                starts=starts,
                tol=self._tol(),
                select_variables=self._selects() or None,
                indices=indices,
            )
            if self._simulations():
                check_testable(one, table, self.group_column())
            points = grid.crossed(self._class_counts(one, table), grid.seeds(self.seed))
            specs += [replace(one, k=k, seed=seed) for k, seed in points]
        self.check_inference(table, [spec.k for spec in specs])
        return specs

    def follow_ups(self, table: Table, registry: Registry, runs: Mapping[Spec, Run]) -> list[Spec]:
        fits = {
            run.id: spec
            for spec, run in runs.items()
            if isinstance(spec, ClassSpec) and run.status == "done"
        }
        choices = choices_of(table, runs)
        wanted: list[Spec] = [
            LikelihoodRatioSpec(fitted=fitted, blrt=self._simulations())
            for fitted in fits.values()
            if self._simulations() and fitted.k > 1
        ]
        shortlist = [run for each in choices for run in each.shortlist() if self._resamples()]
        indices = self._indices(registry, "of_resamples")
        wanted += [
            StabilitySpec(
                fitted=fits[run.id],
                bootstrap=self._resamples(),
                indices=indices,
                group=self.group_column(),
            )
            for run in sorted(shortlist, key=lambda run: list(fits).index(run.id))
        ]
        chosen = choices[0].chosen
        # Stability can still overturn the recommendation, so inference waits for it.
        if chosen is not None and all(map(_has_stability, shortlist)):
            wanted += self.inference(table, fits[chosen.id])
        return wanted

    def conclude(self, table: Table, runs: Mapping[Spec, Run]) -> Conclusion:
        choice = choices_of(table, runs)[0]
        return Conclusion(
            recommended=None if choice.chosen is None else choice.chosen.id,
            details={"best": {metric: run.id for metric, run in choice.picks.items()}},
        )

    def _model_names(self, table: Table) -> list[str]:
        families = {_MODEL_OF_KIND[column.kind] for column in table.columns}
        return parsing.names(self.model) or [families.pop() if len(families) == 1 else "mixed"]

    def _class_counts(self, one_class: ClassSpec, table: Table) -> list[int]:
        if self.k is not None:
            return parsing.whole_numbers(self.k, "k", 1, MOST_CLASSES)
        one_class.check(table)
        usual = range(1, DEFAULT_MOST_CLASSES + 1)
        return list(takewhile(lambda k: replace(one_class, k=k).is_possible(table), usual))

    def _indices(self, registry: Registry, *methods: str) -> tuple[Index, ...]:
        methods = methods or ("of_fit", "of_partition", "of_resamples")
        truth = None if self.truth is None else str(self.truth)
        asked = [self.index, TRUTH_INDICES if truth else ()]
        chosen = chosen_indices(registry, asked, self.set, methods)
        return tuple(index.reading(truth=truth, group=self.group_column()) for index in chosen)

    def _structures(self, table: Table, registry: Registry) -> list[Structure]:
        covariates, group = tuple(table.named(self.one_step_covariates())), self.group_column()
        names = parsing.names(self.structure) or ["logit" if covariates else "shares"]
        found = [registry.find(Structure, name) for name in names]
        for each in found:
            if covariates and "covariates" not in each.fields():
                raise InputError(
                    f"Structure {each.name!r} takes no covariates. Use --covariate-method ml."
                )
            if each.unit != "row" and group is None:
                raise InputError(
                    f"Structure {each.name!r} needs to know which rows belong to one {each.unit}. "
                    "Name that column with --group."
                )
        variants = grid.variants(found, self.set)
        return [each.reading(covariates=covariates, group=group) for each in variants]

    def _simulations(self) -> int:
        return parsing.whole_number(self.blrt, "blrt", 0, MOST_RESAMPLES)

    def _selects(self) -> bool:
        if self.select_variables not in (True, False):
            raise InputError(f"select_variables is true or false, not {self.select_variables!r}.")
        return bool(self.select_variables)

    def _resamples(self) -> int:
        return parsing.whole_number(self.bootstrap, "bootstrap", 0, MOST_RESAMPLES)

    def _tol(self) -> float | None:
        if self.tol is None:
            return None
        if not isinstance(self.tol, Real) or not 0 < float(self.tol) < math.inf:
            raise InputError(f"tol must be a number above 0, such as 1e-8, not {self.tol!r}.")
        return float(self.tol)


def _has_stability(run: Run) -> bool:
    return any(each.analysis == StabilitySpec.analysis for each in run.follow_ups)


def choices_of(table: Table, runs: Mapping[Spec, Run]) -> Sequence[Choice]:
    """One for each set of comparable runs: a density and a probability have no common scale."""
    comparable: dict[tuple[bool, ...], list[Run]] = {}
    better: dict[str, str | None] = {}
    for spec, run in runs.items():
        assert isinstance(spec, ClassSpec)
        columns = spec.modelled(table).columns
        comparable.setdefault(tuple(c.kind == "continuous" for c in columns), []).append(run)
        better |= {index.name: index.better for index in spec.indices}
    return [Choice(each, better) for each in comparable.values()]
