"""Scores of groups or rows on each cluster of variables. They name rows, so are never stored."""

from dataclasses import dataclass

import numpy as np

from partita.core.data.disclosure_control import SMALLEST_GROUP
from partita.core.data.table import Column, Table
from partita.core.numerics.agreement import clusters_of
from partita.core.numerics.arrays import Floats, Ints
from partita.core.trees.fitted import FittedTree
from partita.core.trees.similarity.pairs import ratio
from partita.core.trees.similarity.residuals import with_blanks_filled
from partita.core.trees.validation.component_scores import cluster_scores

_NOTABLE_Z = 2.0


@dataclass(frozen=True)
class GroupScores:
    """Scores and their z, as (rows or groups, clusters) arrays."""

    measure: str
    """`ratio` of observed to expected counts, or a group's mean standardised `score`."""
    names: list[str]
    values: Floats
    z: Floats
    """Standardised for a row or group that has no preference."""
    of: str = ""
    """The column that names the groups."""

    def leading(self, cluster: int) -> list[tuple[str, float]]:
        """The names and scores whose z is above 2, strongest first."""
        values = self.values[:, cluster]
        notable = np.flatnonzero(self.z[:, cluster] > _NOTABLE_Z)
        return [(self.names[at], float(values[at])) for at in notable[np.argsort(-values[notable])]]


def group_scores(fitted: FittedTree) -> GroupScores | None:
    """The scores of the groups that were asked for, else of the rows of a frequency table."""
    table = fitted.table
    if table is None or fitted.is_of_observations:
        return None
    if table.extras:
        return of_groups(table, fitted.partition, table.extras[0])
    if fitted.artifact("is_counts") and table.row_labels is not None and fitted.k > 1:
        return of_rows(table, fitted.partition)
    return None


def merged_counts(table: Table, partition: Ints) -> Floats:
    counts = with_blanks_filled(table.numbers())
    return np.array([counts[:, members].sum(axis=1) for members in clusters_of(partition)]).T


def of_rows(table: Table, partition: Ints) -> GroupScores:
    counts = merged_counts(table, partition)
    rows, columns = (counts.sum(axis, keepdims=True) / counts.sum() for axis in (1, 0))
    expected = rows * columns * counts.sum()
    residuals = ratio(counts - expected, np.sqrt(expected * (1 - rows) * (1 - columns)))
    labels = () if table.row_labels is None else table.row_labels
    return GroupScores("ratio", [*map(str, labels)], ratio(counts, expected), residuals)


def of_groups(table: Table, partition: Ints, groups: Column) -> GroupScores:
    scores = cluster_scores(table, partition)
    weights = ~np.isnan(scores) * table.weights[:, None]
    scores, total = np.nan_to_num(scores), weights.sum(axis=0)
    scores -= (weights * scores).sum(axis=0) / total
    scores *= ratio(1.0, np.sqrt((weights * scores**2).sum(axis=0) / total))

    def by_group(values: Floats) -> Floats:
        return np.array([groups.counts(column) for column in values.T]).T

    sizes = by_group(weights)
    heads = sizes if table.weighting == "frequency" else by_group(np.sign(weights))
    means = np.where(heads >= SMALLEST_GROUP, ratio(by_group(weights * scores), sizes), np.nan)
    effective = sizes if table.weighting == "frequency" else ratio(sizes**2, by_group(weights**2))
    z = means * np.sqrt(ratio(effective, 1 - sizes / total))
    shown = np.flatnonzero(np.isfinite(means).any(axis=1))
    names = [groups.categories[at] for at in shown]
    return GroupScores("score", names, means[shown], z[shown], groups.name)
