"""Whether a tree's best level is better than those of trees grown on tables without structure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from partita.core.arrays import Floats, Ints
from partita.core.errors import InputError
from partita.core.parallel import parallel_map
from partita.core.runs import Outcome
from partita.core.specs import Spec
from partita.core.table import Column, Table
from partita.core.trees.auto import is_frequency_table
from partita.core.trees.leaves import Leaves
from partita.core.trees.pairs import pair_count
from partita.core.trees.spec import TreeSpec, one_at_a_time

MARGINS, COLUMNS = "margins", "columns"
_ROUNDING = 1e-9
_STREAM = 2
_MOST_DRAWN_EXACTLY = 10**9 - 1
_MOST_CELLS_UNFOLDED = 200_000_000
_MOST_RIVALS_BY_DEFAULT = 20
_AFFORDABLE = (199, 0.6), (99, 1.2), (39, 4.0)
"""Numbers of permutations, each with the seconds that it may be expected to take."""


@dataclass(frozen=True, kw_only=True)
class Significance(Spec):
    """Each null table gives the best `stat` of all `rivals`, to allow for choosing one."""

    analysis = "tree.significance"
    tree: TreeSpec
    rivals: tuple[TreeSpec, ...]
    null: str
    permutations: int

    @property
    def needs(self) -> tuple[Spec, ...]:
        return (self.tree,)

    def compute(self, table: Table, needed: Sequence[Outcome]) -> Outcome:
        key = self.rivals, self.null, self.permutations
        best, spreads = table.shared.get("tree nulls", key, lambda: self._under_null(table))
        leaves, stat = self.tree.leaves(table), needed[0].metrics["stat"]
        rival = [each.leaves(table).measure for each in self.rivals].index(leaves.measure)
        return Outcome(
            metrics={
                "p_value": p_value(stat or 0.0, best),
                "p_spread": p_value(leaves.ranking().spread, spreads[:, rival]),
            },
            artifacts={"null": self.null, "null_stat": best},
        )

    def _under_null(self, table: Table) -> tuple[Floats, Floats]:
        source = _unfolded(table) if table.weighting == "frequency" else table
        draw = with_margins_kept if self.null == MARGINS else with_columns_permuted

        def judge(number: int) -> list[float]:
            null = draw(source, np.random.default_rng([self.tree.seed, _STREAM, number]))
            trees = [rival.grow(null) for rival in self.rivals]
            best = max(np.append(np.nan_to_num(tree.stat), 0)[tree.k - 1] for tree in trees)
            return [best, *(tree.clustered.ranking().spread for tree in trees)]

        leaves, numbers = self.tree.leaves(table), range(self.permutations)
        with one_at_a_time(leaves):
            if leaves.is_large:
                found = np.array([judge(number) for number in numbers])
            else:
                found = np.array(parallel_map(judge, numbers, is_progress=True))
        return found[:, 0].copy(), found[:, 1:]


def p_value(observed: float, null: Floats) -> float:
    """The data count as one more draw, so the test keeps its level (Phipson and Smyth 2010)."""
    return (1 + int((null >= observed - _ROUNDING).sum())) / (1 + len(null))


def null_of(table: Table, *, compares_profiles: bool) -> str:
    """Counts go up and down with the row totals, which permuting would take for a link."""
    if compares_profiles:
        table = replace(table, row_labels=np.array(["row"]))
    return MARGINS if is_frequency_table(table) else COLUMNS


def check_permutable(table: Table) -> None:
    if table.weighting == "frequency" and table.n * len(table.columns) > _MOST_CELLS_UNFOLDED:
        raise InputError(
            f"The weights stand for {table.n:,} respondents, too many to permute one by one. Use "
            "--permutations 0, or --survey-weight if they are sampling weights."
        )


def affordable_permutations(table: Table, rivals: Sequence[TreeSpec]) -> int:
    """From the sizes alone, never from a clock, so that every machine gives the same answer."""
    if len(rivals) > _MOST_RIVALS_BY_DEFAULT:
        return 0
    measured = {leaves.measure: leaves for leaves in (rival.leaves(table) for rival in rivals)}
    seconds = sum(_seconds_to_compare(leaves) for leaves in measured.values())
    for rival in rivals:
        count, is_compiled = rival.leaves(table).count, rival.criterion.is_compiled(rival.scale)
        seconds += 3e-4 + pair_count(count) * 2e-8 if is_compiled else count * (3e-4 + count * 3e-7)
    return next((times for times, budget in _AFFORDABLE if times * seconds <= budget), 0)


def with_columns_permuted(table: Table, rng: np.random.Generator) -> Table:
    """Missing cells stay where they are, so each pair shares as many rows as before."""

    def permuted(column: Column) -> Column:
        values, answered = column.values.copy(), column.answered()
        values[answered] = rng.permutation(values[answered])
        return replace(column, values=values)

    return replace(table, columns=tuple(map(permuted, table.columns)))


def with_margins_kept(table: Table, rng: np.random.Generator) -> Table:
    counts = table.numbers().astype(np.int64)
    if counts.shape[0] < counts.shape[1]:
        drawn = _random_table(counts.sum(axis=0), counts.sum(axis=1), rng).T
    else:
        drawn = _random_table(counts.sum(axis=1), counts.sum(axis=0), rng)
    columns = (
        Column(name=name, kind="count", values=values.astype(np.float64))
        for name, values in zip(table.names, drawn, strict=True)
    )
    return replace(table, columns=tuple(columns))


def _random_table(across: Ints, totals: Ints, rng: np.random.Generator) -> Ints:
    """A line for each of `totals`, drawn without replacement from what is left of `across`."""
    if across.sum() > _MOST_DRAWN_EXACTLY:
        return rng.multinomial(totals, across / across.sum())
    lines = []
    for total in totals:
        lines.append(rng.multivariate_hypergeometric(across, total))
        across = across - lines[-1]
    return np.array(lines)


def _unfolded(table: Table) -> Table:
    rows = np.repeat(np.arange(table.rows), table.weights.astype(np.int64))
    return replace(table.take(rows), weights=np.ones(len(rows)), weighting="none")


def _seconds_to_compare(leaves: Leaves) -> float:
    table, pairs = leaves.table, pair_count(leaves.count)
    shuffling = len(table.columns) * (2e-5 + table.n * 3e-8)
    return 5e-4 + shuffling + pairs * 1e-7 + leaves.seconds_to_compare()
