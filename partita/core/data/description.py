"""What a table holds before any model: its patterns of missingness, and agreement in groups."""

from dataclasses import dataclass

import numpy as np

from partita.core.data.table import Column, Table
from partita.core.numerics.arrays import Floats, Ints


@dataclass(frozen=True)
class MissingPattern:
    columns: tuple[str, ...]
    """Those left unanswered; none for complete rows."""
    n: float


def missing_patterns(table: Table) -> list[MissingPattern]:
    """Every set of columns that some row leaves unanswered, the most frequent first."""
    gaps = {c.name: gap for c in table.columns if (gap := ~c.answered()).any()}
    if not gaps:
        return [MissingPattern((), float(table.weights.sum()))]
    packed = np.ascontiguousarray(np.packbits(list(gaps.values()), axis=0).T)
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
    sizes, names = np.bincount(pattern, table.weights), np.array(list(gaps), object)
    lacking = np.unpackbits(packed[first], axis=1, count=len(gaps)).astype(bool)
    order = np.lexsort((lacking.sum(axis=1), -sizes))
    return [MissingPattern(tuple(names[lacking[at]]), float(sizes[at])) for at in order]


def intraclass_correlation(column: Column, group: Column, weights: Floats) -> float | None:
    """ICC(1) from a one-way analysis of variance with groups of unequal size.

        ICC = (MSB − MSW) / (MSB + (n₀ − 1) MSW),   n₀ = (N − Σ nᵢ² / N) / (G − 1)

    For a nominal column the sums of squares are added over its categories' indicators. None where
    there is one group, one row in each group, or one answer. Shrout and Fleiss (1979).
    """
    rows = column.answered() & group.answered()
    _, member = np.unique(group.values[rows], return_inverse=True)
    weights = weights[rows]
    sizes = np.bincount(member, weights)
    total, groups = sizes.sum(), len(sizes)
    if groups < 2 or total <= groups:
        return None
    if column.kind == "nominal":
        values = column.values[rows]
        parts = [_squares(values == code, member, weights) for code in np.unique(values)]
    else:
        parts = [_squares(column.numbers()[rows], member, weights)]
    between, within = np.sum(parts, axis=0) / [groups - 1, total - groups]
    usual_size = (total - sizes @ sizes / total) / (groups - 1)
    spread = between + (usual_size - 1) * within
    return float((between - within) / spread) if spread > 0 else None


def _squares(values: Floats, member: Ints, weights: Floats) -> tuple[float, float]:
    """The sums of squares between and within groups."""
    values = values - np.float64(values[0])
    sizes = np.bincount(member, weights)
    means = np.bincount(member, weights * values) / sizes
    between = sizes @ (means - np.average(means, weights=sizes)) ** 2
    return float(between), float(weights @ (values - means[member]) ** 2)
