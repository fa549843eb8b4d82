"""The plan of a tree analysis: its grid of trees, their follow-ups and the conclusion."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.experiment import grid
from partita.core.experiment.plan import Plan
from partita.core.experiment.run import Conclusion, Run
from partita.core.experiment.scoring import chosen_indices
from partita.core.experiment.spec import Spec
from partita.core.messages import option
from partita.core.plugins.index import Index
from partita.core.plugins.registry import Registry
from partita.core.trees import methods
from partita.core.trees.conclusion import best_of, conclude
from partita.core.trees.options import TreeOptions
from partita.core.trees.spec import TreeSpec
from partita.core.trees.validation import significance
from partita.core.trees.validation.interpretation import Interpretation
from partita.core.trees.validation.support import Support

_FEWEST_DRAWS = 6
_MOST_TESTED = 150
_MOST_EXPLAINED, _WIDEST_EXPLAINED = 10, 500
"""With more trees or variables, only the best tree's clusters get their `Interpretation`."""


class TreePlan(TreeOptions, Plan):
    def extra_columns(self) -> tuple[str, ...]:
        return (self.groups,) if self.groups else ()

    def reading_defaults(self) -> dict[str, Any]:
        return {"keep": ["constant", "empty", "codes"]} if self.matrix else {}

    def grid(self, table: Table, registry: Registry) -> Sequence[TreeSpec]:
        of_rows = self.is_of_observations
        measures = (
            methods.distances(self, table)
            if of_rows
            else methods.coefficients(self, table, registry)
        )
        criteria, indices = methods.criteria(self, registry), self.indices(registry)
        plugins = [
            *(m for m in measures if not isinstance(m, str)),
            *(c for c, _ in criteria),
            *indices,
        ]
        grid.check_parameter_names({type(plugin): None for plugin in plugins}, self.set)
        cuts: Sequence[int | None] = self.k or [None]
        specs = [
            TreeSpec(
                **{"distance" if of_rows else "coefficient": measure},
                criterion=criterion,
                scale=scale,
                k=k,
                indices=indices,
                seed=seed,
            )
            for measure, seed, (criterion, scale), k in grid.crossed(
                measures, self.seed, criteria, cuts
            )
        ]
        self._check_follow_ups(table, specs[0])
        return specs

    def indices(self, registry: Registry) -> tuple[Index, ...]:
        if self.index == ["none"]:
            if self.k is None:
                raise InputError(
                    f"With {option('index', 'none')} there is no best level. Give the cut with "
                    f"{option('k')}."
                )
            return ()
        of_rows = self.is_of_observations
        scoring = ["of_tree", "of_partition"] if of_rows else ["of_tree"]
        return chosen_indices(registry, self.index, self.set, scoring)

    def follow_ups(
        self, table: Table, registry: Registry, runs: Mapping[Spec, Run]
    ) -> Sequence[Spec]:
        done = {
            s: run for s, run in runs.items() if isinstance(s, TreeSpec) and run.status == "done"
        }
        wanted: list[Spec] = []
        if done and (best := best_of(done)).coefficient is not None:
            is_cheap = len(done) <= _MOST_EXPLAINED and len(table.columns) <= _WIDEST_EXPLAINED
            is_counts = self._null(table) == significance.MARGINS
            wanted += [
                Interpretation(tree=s, is_counts=is_counts) for s in (done if is_cheap else [best])
            ]
        if samples := self.bootstrap:
            wanted += [Support(tree=spec, bootstrap=samples) for spec in done]
        for seed in dict.fromkeys(spec.seed for spec in done):
            wanted += self._tests(table, {s: run for s, run in done.items() if s.seed == seed})
        return wanted

    def conclude(self, table: Table, runs: Mapping[Spec, Run]) -> Conclusion:
        return conclude(runs)

    def _tests(self, table: Table, runs: Mapping[TreeSpec, Run]) -> list[Spec]:
        tested = [spec for spec, run in runs.items() if run.own.metrics.get("stat") is not None]
        if self.matrix or not tested:
            return []
        times = self.permutations
        if times is None:
            times = significance.affordable_permutations(table, tested)
        if not times:
            return []
        rivals, null = tuple(replace(spec, indices=()) for spec in tested), self._null(table)
        test = partial(significance.Significance, rivals=rivals, null=null, permutations=times)
        best = best_of(runs)
        # Each test spells out all its rivals, so the store grows with the square of their number.
        shown = tested if len(tested) <= _MOST_TESTED else [best]
        return [test(tree=spec, is_best=spec == best) for spec in shown]

    def _null(self, table: Table) -> str:
        if self.matrix:
            return significance.COLUMNS
        of_profiles = "affinity" in self.coefficient
        key = of_profiles, table.row_labels is None
        return table.shared.get(
            "tree null", key, lambda: significance.null_of(table, compares_profiles=of_profiles)
        )

    def _check_follow_ups(self, table: Table, spec: TreeSpec) -> None:
        asked = {
            "bootstrap": self.bootstrap,
            "permutations": self.permutations,
            "groups": self.groups,
        }
        for name in filter(asked.get, asked):
            if self.matrix:
                raise InputError(
                    f"{option(name)} needs the rows of data, which a "
                    f"{option('matrix', True)} lacks."
                )
        if asked["permutations"]:
            significance.check_permutable(table)
        if asked["bootstrap"] and (draws := spec.leaves(table).draws) < _FEWEST_DRAWS:
            raise InputError(
                f"The bootstrap draws from the {'columns' if spec.distance else 'rows'} and needs "
                f"at least {_FEWEST_DRAWS}, but there are {draws}. Leave out "
                f"{option('bootstrap')}."
            )
        if self.groups and (spec.distance or not table.extras[0].is_categorical):
            raise InputError(
                f"{option('groups')} takes a column of categories, in a tree of variables; "
                f"{self.groups!r} cannot be used here. If its numbers are codes, add "
                f"{option('type', NAME='nominal')}."
            )


PLAN = TreePlan
