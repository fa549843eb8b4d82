"""The run that fits one model with one number of classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from partita.core.classes.estimation.search import Search, default_tol
from partita.core.classes.model.covariates import Design
from partita.core.classes.model.fit import ClassFit, modelled
from partita.core.classes.model.mixture import Mixture
from partita.core.classes.model.profiles import profiles
from partita.core.classes.model.regression import Regressed
from partita.core.classes.selection.variables import check_selectable, fit_selected
from partita.core.data.patterns import patterns_of
from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.experiment.run import Outcome, Run
from partita.core.experiment.spec import Spec
from partita.core.plugins.index import Index, score_all
from partita.core.wording import counted

FLAGS = ("unidentified", "unconverged", "degenerate")
"""Metrics that are 1 where a fit must not be relied on."""


def flags_of(fit: Run | Outcome) -> list[str]:
    return [flag for flag in FLAGS if fit.metrics.get(flag)]


@dataclass(frozen=True, kw_only=True)
class ClassSpec(Spec):
    analysis = "classes"
    name_lists = ("covariates",)

    model: Mixture
    k: int
    starts: int | None = None
    """None: search until the best maximum is replicated and no move improves it."""
    tol: float | None = None
    seed: int = 0
    select_variables: bool | None = None
    covariates: tuple[str, ...] | None = None
    """Of a one-step fit."""
    indices: tuple[Index, ...] = ()

    def patterns(self, table: Table) -> Table:
        return patterns_of(modelled(table, self.model, table.named(self.covariates))).table

    def searched(self, table: Table) -> Mixture:
        if self.covariates is None:
            return self.model
        return Regressed(self.model, Design.of(table, table.named(self.covariates)))

    def is_possible(self, table: Table) -> bool:
        """Whether the table has the distinct rows, and the columns, to identify k classes."""
        patterns = self.patterns(table)
        return self.k <= patterns.rows and self.model.is_identified(patterns, self.k)

    def check(self, table: Table) -> None:
        self.searched(table).check(table)
        if self.select_variables:
            check_selectable(self.model, table)
        if self.k > (distinct := self.patterns(table).rows):
            raise InputError(
                f"k = {self.k} is more than the {counted(distinct, 'distinct row')} of the data "
                f"(n_samples = {table.rows}). Ask for at most {distinct}, or use more columns."
            )

    def compute(self, table: Table, needed: Sequence[Outcome]) -> Outcome:
        if self.select_variables and self.k > 1:
            return fit_selected(self, table)
        patterns = self.patterns(table)
        searched = self.searched(table)
        search = Search(searched, patterns, patterns.weights, self.k, self.rng())
        tol = self.tol or default_tol(table.n)
        if self.starts is None:
            search.run_until_sure(tol)
        else:
            search.run_exactly(self.starts, tol)
        fit = ClassFit.found(table, searched, *search.solution())
        partition = fit.labels.astype(np.min_scalar_type(-self.k))
        measured = [column.name for column in patterns.columns if column.kind == "continuous"]
        own = Outcome(
            metrics={
                "loglik": fit.loglik,
                "n_params": fit.n_params,
                "smallest_share": fit.shares[-1],
                "best_replicated": search.replicated,
                "n_starts": search.starts,
                "unidentified": int(not self.model.is_identified(patterns, self.k)),
                "unconverged": int(not search.best.converged),
                "degenerate": int(search.best.degenerate),
            }
            | ({"collapsed_starts": search.collapsed} if measured else {}),
            levels={"share": fit.shares},
            artifacts={
                **fit.artifacts(),
                "n": table.n,
                "partition": partition,
                "profiles": profiles(fit),
                "continuous": measured,
            },
        )
        return own | score_all(self.indices, lambda index: index.of_fit(fit))
