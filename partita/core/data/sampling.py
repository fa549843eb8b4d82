"""How the respondents were drawn, which decides how estimates vary from sample to sample."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from partita.core.data.table import Table
from partita.core.data.units import members_of
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Floats, Ints
from partita.core.wording import counted

FEWEST_GROUPS = 10
"""With fewer, errors that rest on the spread between groups are far too small."""


@dataclass(frozen=True, eq=False)
class Sampling:
    """Respondents are drawn one by one, or in whole groups such as schools."""

    table: Table
    group_of_row: Ints | None = None

    @staticmethod
    def of(table: Table, group: str | None) -> Sampling:
        if group is None:
            return Sampling(table)
        return Sampling(table, table.shared.get("groups", group, lambda: _groups(table, group)))

    @property
    def is_simple(self) -> bool:
        return self.group_of_row is None and self.table.weighting != "survey"

    @property
    def draws(self) -> int:
        return self.table.n if self.group_of_row is None else int(self.group_of_row.max()) + 1

    @property
    def df(self) -> int | None:
        """For t and F, where there are groups; else the normal and χ² apply."""
        return None if self.group_of_row is None else self.draws - 1

    def resample(self, rng: np.random.Generator) -> Floats:
        """Each row's weight after drawing as often again, with replacement."""
        weights, draws = self.table.weights, self.draws
        if self.is_simple:
            return rng.multinomial(draws, weights / weights.sum()).astype(np.float64)
        times = np.bincount(rng.integers(draws, size=draws), minlength=draws)
        return np.asarray(
            weights * (times if self.group_of_row is None else times[self.group_of_row])
        )

    def covariance(self, influences: Iterable[tuple[slice, Floats]], of_row: Ints) -> Floats:
        """Of an estimate that moves by a row's influence for each unit of that row's weight.

        Rows that are alike share one influence, at the place `of_row`; these come in blocks.
        """
        weights, correction = self.table.weights, self.draws / max(self.draws - 1, 1)
        if self.group_of_row is None:
            squares = np.bincount(of_row, weights if self.is_simple else weights**2)
            parts = (block.T * squares[at] @ block for at, block in influences)
            return np.asarray(correction * sum(parts))
        from scipy.sparse import csc_array

        members = csc_array((weights, (self.group_of_row, of_row)))
        totals = np.zeros((self.draws, 0))
        for at, block in influences:
            totals = totals if totals.size else np.zeros((self.draws, block.shape[1]))
            present = np.unique(members[:, at].indices)
            totals[present] += members[:, at].tocsr()[present] @ block
        return np.asarray(correction * totals.T @ totals)


def effective_size(table: Table) -> float:
    """How many unweighted respondents would tell as much: (Σw)²/Σw². Kish (1965)."""
    weights = table.weights
    return table.n**2 / float(weights @ weights) if table.weighting == "survey" else table.n


def _groups(table: Table, name: str) -> Ints:
    of_row = members_of(table, name)
    if (count := int(of_row.max()) + 1) < FEWEST_GROUPS:
        raise InputError(
            f"The column {name!r} has {counted(count, 'group')}. {option('group')} names the "
            f"schools or sites in which respondents were sampled, and it takes {FEWEST_GROUPS} or "
            "more to tell how they vary. To compare a few groups, name the column in "
            f"{option('covariates')}."
        )
    return of_row
