"""Whether a table's items are unrelated, one scale, or several."""

import numpy as np

from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats
from partita.core.trees.agglomeration.hierarchy import Hierarchy
from partita.core.trees.scales.factor_tests import p_independence, p_one_factor
from partita.core.trees.scales.loadings import loadings_at
from partita.core.trees.scales.verdict import are_distinct, are_related
from partita.core.trees.similarity.correlations import item_correlations


def best_level(tree: Hierarchy, qualities: Floats) -> int:
    """The k above 1 with the highest quality."""
    return int(np.nan_to_num(np.where(tree.is_level, qualities, np.nan), nan=-1)[1:].argmax()) + 2


def mean_factor_correlation(table: Table, tree: Hierarchy, k: int) -> float:
    """The mean correlation of the clusters' factors, over pairs of items in different clusters.

    Single items have no factor and are left out. It is 1 if one cluster remains.
    """
    sizes = np.bincount(tree.partition(k)).astype(np.float64)
    sizes[sizes < 2] = 0
    pairs = np.outer(sizes, sizes) - np.diag(sizes**2)
    if not pairs.any():
        return 1.0
    between = loadings_at(item_correlations(table), tree, k).between
    return float((between * pairs).sum() / pairs.sum())


def has_several_scales(table: Table, tree: Hierarchy, k: int) -> bool:
    """Whether the items are related, and their k clusters are distinct."""
    return are_related(p_independence(table)) and are_distinct(
        p_one_factor(table), mean_factor_correlation(table, tree, k)
    )
