"""The plan of a table analysis: which log-linear models to fit, and their comparison."""

from collections.abc import Mapping, Sequence
from typing import Any

from partita.core.contingency.crosstabs import crosstab
from partita.core.contingency.formula import formula_of, parse_models
from partita.core.contingency.layout import layout_of, ways_in
from partita.core.contingency.loglinear import upper_tail
from partita.core.contingency.model import Model, all_of_order, contains, effects, reduced
from partita.core.contingency.options import TableOptions
from partita.core.contingency.search import searched_models
from partita.core.contingency.spec import TableSpec
from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.experiment.plan import Plan
from partita.core.experiment.run import Conclusion, Run
from partita.core.experiment.spec import Spec
from partita.core.messages import option
from partita.core.plugins.registry import Registry

MOST_MODELS = 100


class TablePlan(TableOptions, Plan):
    def reading_defaults(self) -> dict[str, Any]:
        """Keep a column of equal counts, which is part of a two-way table."""
        return {"keep": ["constant"]}

    def grid(self, table: Table, registry: Registry) -> Sequence[Spec]:
        layout = layout_of(table, self.layout)
        ways, models = self._named(ways_in(table, layout), layout)
        counts = crosstab(table, layout, ways).counts
        if self.search or (not models and len(ways) > 2):
            models += searched_models(counts)
        return [
            TableSpec(model=formula_of(terms, ways), layout=layout, ways=ways, terms=terms)
            for terms in models or [all_of_order(1, 2)]
        ]

    def _named(self, offered: tuple[str, ...], layout: str) -> tuple[tuple[str, ...], list[Model]]:
        """The variables that the models name, and each model with the main effects of all."""
        if not self.model or len(offered) < 2:
            return offered, []
        models = parse_models(self.model, offered)
        if len(models) > MOST_MODELS:
            raise InputError(
                f"Name up to {MOST_MODELS} models, or let {option('search', True)} choose."
            )
        named = sorted({axis for model in models for term in model for axis in term})
        used = [0, 1] if layout == "counts" else named
        mains = all_of_order(1, len(used))
        models = [reduced([*mains, *(map(used.index, term) for term in each)]) for each in models]
        return tuple(offered[axis] for axis in used), models

    def conclude(self, table: Table, runs: Mapping[Spec, Run]) -> Conclusion:
        done = {s: run for s, run in runs.items() if isinstance(s, TableSpec) and not run.failures}
        if not done:
            return Conclusion()
        spec = min(done, key=lambda spec: (round(done[spec].metrics["bic"] or 0, 8), spec.model))
        return Conclusion(
            recommended=done[spec].id,
            details={"n": done[spec].metrics["counted"], "comparisons": _comparisons(table, done)},
        )


def _comparisons(table: Table, runs: Mapping[TableSpec, Run]) -> list[dict[str, Any]]:
    """Likelihood-ratio tests of each model against the next larger ones among the runs."""
    above = {a: {b for b in runs if b != a and contains(b.terms, a.terms)} for a in runs}
    tests = []
    for smaller, run in runs.items():
        further = set().union(*(above[between] for between in above[smaller]))
        for larger in (each for each in runs if each in above[smaller] - further):
            g2 = max(0.0, (run.metrics["g2"] or 0) - (runs[larger].metrics["g2"] or 0))
            df = smaller.fit(table).df_against(larger.terms)
            added = reduced(effects(larger.terms) - effects(smaller.terms))
            test = {"smaller": run.id, "larger": runs[larger].id, "g2": g2, "df": df}
            tests.append(
                test | {"p_value": upper_tail(g2, df), "adds": formula_of(added, larger.ways)}
            )
    return tests


PLAN = TablePlan
