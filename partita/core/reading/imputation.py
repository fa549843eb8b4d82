"""Imputation by random forests, after missForest (Stekhoven and Bühlmann, 2012)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from partita.core.data.table import Column
from partita.core.messages import option
from partita.core.numerics.arrays import Bools, Floats, Ints
from partita.core.progress import Progress
from partita.core.reading import limits

_TREES = 50
_MOST_ROUNDS = 3
_MOST_ROWS_PER_TREE = 10_000
_MOST_ROWS_PER_FOREST = 50_000


def imputed(
    columns: Sequence[Column], weights: Floats, progress: Progress | None = None
) -> tuple[Column, ...]:
    """Each gap filled with what a forest predicts from the other columns. Always seeded alike."""
    fix = (
        f"Choose fewer with {option('columns')}, or drop {option('impute')}: missing answers need "
        "no filling in."
    )
    limits.refuse_beyond(len(columns), limits.MOST_IMPUTED_COLUMNS, "columns to impute from", fix)
    gaps = [~column.answered() for column in columns]
    filled = np.column_stack([_roughly_filled(column) for column in columns])
    incomplete = [at for at, gap in enumerate(gaps) if gap.any() and not gap.all()]
    incomplete.sort(key=lambda at: gaps[at].sum())
    steps = _MOST_ROUNDS * len(incomplete)
    for lap in range(_MOST_ROUNDS if len(columns) > 1 else 0):
        before = filled.copy()
        for step, at in enumerate(incomplete, lap * len(incomplete)):
            if progress:
                progress("imputing", step, steps)
            gap, known = gaps[at], _rows_to_learn_from(gaps[at])
            forest = _forest(columns[at], len(known))
            forest.fit(np.delete(filled[known], at, axis=1), filled[known, at], weights[known])
            # Threads add up the trees' votes in any order, which could tip a tie.
            filled[gap, at] = forest.set_params(n_jobs=1).predict(
                np.delete(filled[gap], at, axis=1)
            )
        if len(incomplete) == 1 or np.array_equal(before, filled):
            break
    return tuple(
        _with_values(column, filled[:, at]) if at in incomplete else column
        for at, column in enumerate(columns)
    )


def _rows_to_learn_from(gap: Bools) -> Ints:
    known = np.flatnonzero(~gap)
    if len(known) <= _MOST_ROWS_PER_FOREST:
        return known
    return np.random.default_rng(0).choice(known, _MOST_ROWS_PER_FOREST, replace=False)


def _roughly_filled(column: Column) -> Floats:
    known = column.values[column.answered()]
    if not len(known):
        return np.zeros(len(column.values))
    usual = np.bincount(known).argmax() if column.is_categorical else np.median(known)
    return np.where(column.answered(), column.values, usual).astype(np.float64)


def _forest(column: Column, rows: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    forest = RandomForestClassifier if column.is_categorical else RandomForestRegressor
    return forest(
        _TREES,
        max_features="sqrt",
        min_samples_leaf=5,
        max_samples=min(rows, _MOST_ROWS_PER_TREE),
        random_state=0,
        n_jobs=-1,
    )


def _with_values(column: Column, values: NDArray[Any]) -> Column:
    whole = np.rint(values) if column.kind == "count" else values
    return replace(column, values=whole.astype(column.values.dtype))
