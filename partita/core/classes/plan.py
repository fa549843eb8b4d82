"""What `partita classes` does: a grid over k, stability for a shortlist, a recommendation."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from numbers import Real
from typing import Any

from partita.core import grid
from partita.core.classes.choice import Choice
from partita.core.classes.fit import modelled
from partita.core.classes.mixture import Mixture
from partita.core.classes.spec import ClassSpec
from partita.core.classes.stability import StabilitySpec
from partita.core.errors import InputError
from partita.core.plans import Plan
from partita.core.plugins.index import Index, chosen_indices
from partita.core.plugins.registry import Registry
from partita.core.runs import Conclusion, Run
from partita.core.specs import Spec
from partita.core.table import Table

DEFAULT_MOST_CLASSES = 10
MOST_CLASSES = 100
MOST_STARTS = 100_000
MOST_RESAMPLES = 100_000

_MODEL_OF_KIND = {
    "nominal": "categorical",
    "ordinal": "categorical",
    "continuous": "gaussian",
    "count": "poisson",
}


@dataclass(frozen=True, kw_only=True)
class ClassPlan(Plan):
    analysis = "classes"

    k: Any = None
    model: Any = None
    starts: Any = None
    tol: Any = None
    bootstrap: Any = 100
    index: Any = None
    seed: Any = 0
    set: Mapping[str, Any] = field(default_factory=dict)

    def grid(self, table: Table, registry: Registry) -> list[ClassSpec]:
        self._resamples()
        models = [registry.find(Mixture, name) for name in self._model_names(table)]
        indices = self._indices(registry, "of_fit", "of_partition")
        grid.check_parameter_names([*models, *map(type, self._indices(registry))], self.set)
        starts = self.starts
        if starts is not None:
            starts = grid.whole_number(starts, "starts", 1, MOST_STARTS)
        specs: list[ClassSpec] = []
        for model in grid.variants(models, self.set):
            one = ClassSpec(model=model, k=1, starts=starts, tol=self._tol(), indices=indices)
            points = grid.crossed(self._class_counts(one, table), grid.seeds(self.seed))
            specs += [replace(one, k=k, seed=seed) for k, seed in points]
        return specs

    def follow_ups(self, table: Table, registry: Registry, runs: Mapping[Spec, Run]) -> list[Spec]:
        fits = {
            run.id: spec
            for spec, run in runs.items()
            if isinstance(spec, ClassSpec) and run.status == "done"
        }
        choices = _choices(table, runs)
        wanted = [spec for fitted in fits.values() for spec in self._of_each_fit(fitted, fits)]
        shortlist = [run for each in choices for run in each.shortlist() if self._resamples()]
        indices = self._indices(registry, "of_resamples")
        wanted += [
            StabilitySpec(fitted=fits[run.id], bootstrap=self._resamples(), indices=indices)
            for run in sorted(shortlist, key=lambda run: list(fits).index(run.id))
        ]
        chosen = choices[0].conclusion().recommended
        if chosen is not None and all(map(_has_stability, shortlist)):
            wanted += self._of_chosen_fit(fits[chosen])
        return wanted

    def _of_each_fit(self, fitted: ClassSpec, fits: Mapping[int, ClassSpec]) -> Iterator[Spec]:
        """Follow-ups for every finished fit. `fits` holds them all, by run id."""
        yield from ()

    def _of_chosen_fit(self, fitted: ClassSpec) -> Iterator[Spec]:
        """Follow-ups for the recommended fit, once stability has settled which that is."""
        yield from ()

    def conclude(self, table: Table, runs: Mapping[Spec, Run]) -> Conclusion:
        first, *others = _choices(table, runs)
        conclusion = first.conclusion()
        if others:
            apart = (
                "Models that treat the columns as other kinds have likelihoods on another scale, "
                "so only those like the first were compared."
            )
            return replace(conclusion, reasons=(*conclusion.reasons, apart))
        return conclusion

    def _model_names(self, table: Table) -> list[str]:
        families = {_MODEL_OF_KIND[column.kind] for column in table.columns}
        return grid.names(self.model) or [families.pop() if len(families) == 1 else "mixed"]

    def _class_counts(self, one_class: ClassSpec, table: Table) -> list[int]:
        if self.k is not None:
            return grid.whole_numbers(self.k, "k", 1, MOST_CLASSES)
        one_class.check(table)
        patterns = one_class.patterns(table)
        possible = range(1, min(DEFAULT_MOST_CLASSES, patterns.rows) + 1)
        return list(takewhile(lambda k: one_class.model.is_identified(patterns, k), possible))

    def _indices(self, registry: Registry, *methods: str) -> tuple[Index, ...]:
        methods = methods or ("of_fit", "of_partition", "of_resamples")
        return chosen_indices(registry, self.index, self.set, methods)

    def _resamples(self) -> int:
        return grid.whole_number(self.bootstrap, "bootstrap", 0, MOST_RESAMPLES)

    def _tol(self) -> float | None:
        if self.tol is None:
            return None
        if not isinstance(self.tol, Real) or not 0 < float(self.tol) < math.inf:
            raise InputError(f"tol must be a number above 0, such as 1e-8, not {self.tol!r}.")
        return float(self.tol)


def _has_stability(run: Run) -> bool:
    return any(each.analysis == StabilitySpec.analysis for each in run.follow_ups)


def _choices(table: Table, runs: Mapping[Spec, Run]) -> Sequence[Choice]:
    """One for each set of comparable runs: a density and a probability have no common scale."""
    comparable: dict[tuple[bool, ...], list[Run]] = {}
    better: dict[str, str | None] = {}
    for spec, run in runs.items():
        assert isinstance(spec, ClassSpec)
        columns = modelled(table, spec.model).columns
        comparable.setdefault(tuple(c.kind == "continuous" for c in columns), []).append(run)
        better |= {index.name: index.better for index in spec.indices}
    return [Choice(each, better) for each in comparable.values()]
