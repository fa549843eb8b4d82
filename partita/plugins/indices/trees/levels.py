"""Indices of each level of a tree. A run's metric of the same name is the value at its cut."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from partita.core.arrays import Floats
from partita.core.plugins.base import parameter
from partita.core.plugins.index import Index, Score

if TYPE_CHECKING:
    from partita.core.trees.tree import Tree


@dataclass(frozen=True)
class Tail(Index):
    """The simplest L: 1 − Γ of the merge that made the level; on the raw scale, its distance."""

    name = "l"

    def of_tree(self, tree: Tree) -> Score:
        return tree.by_level(tree.tails)


@dataclass(frozen=True)
class Stat(Index):
    """The ordinal L (Lerman): how surely pairs within clusters outrank pairs between them.

    (U − rs/2)/√(rs(r + s + 1)/12), for r pairs within, s between, and U couples of the two in
    which the within pair is the more alike. The tree is cut where it is highest.
    """

    name = "stat"
    better = "higher"

    def of_tree(self, tree: Tree) -> Score:
        return tree.by_level(tree.stat)


@dataclass(frozen=True)
class Dif(Index):
    """What a level adds to `stat`, over the level with more clusters that it was made from."""

    name = "dif"

    def of_tree(self, tree: Tree) -> Score:
        levels = np.flatnonzero(tree.is_level)
        finer = np.searchsorted(levels, np.arange(tree.leaves - 1), side="right")
        return tree.by_level(tree.stat - np.append(tree.stat[levels], np.nan)[finer])


@dataclass(frozen=True)
class Significant(Index):
    """1 at the significant levels, which are the local maxima of `stat`; 0 at the others."""

    name = "significant"

    def of_tree(self, tree: Tree) -> Score:
        levels = np.flatnonzero(tree.is_level)[1:]
        padded = np.concatenate([[-np.inf], tree.stat[levels], [-np.inf]])
        marks = np.zeros(tree.leaves - 1)
        marks[levels] = (padded[1:-1] > padded[:-2]) & (padded[1:-1] >= padded[2:])
        return Score(levels=tree.by_level(marks).levels)


@dataclass(frozen=True)
class Distortion(Index):
    """SD = 1 − U/(rs): the share of (within, between) couples of pairs that are in the wrong order.

    0 conserves the order of the similarities entirely. The formula is partita's own.
    """

    name = "sd"
    better = "lower"

    def of_tree(self, tree: Tree) -> Score:
        return tree.by_level(_distortion(tree))


@dataclass(frozen=True)
class Stratum(Index):
    """Numbers the longest runs of levels whose `sd` stays within a tolerance, from the first merge.

    The definition is partita's own.
    """

    name = "stratum"
    tolerance: float = parameter(0.01, low=0, high=1)

    def of_tree(self, tree: Tree) -> Score:
        levels = np.flatnonzero(tree.is_level)[:0:-1]
        numbers, stratum, low, high = [], 0, -np.inf, np.inf
        for sd in _distortion(tree)[levels].tolist():
            low, high = min(low, sd), max(high, sd)
            if high - low > self.tolerance:
                stratum, low, high = stratum + 1, sd, sd
            numbers.append(stratum)
        strata = np.full(tree.leaves - 1, np.nan)
        strata[levels] = numbers
        return Score(levels=strata)


@dataclass(frozen=True)
class Mantel(Index):
    """The sum of z within clusters, standardised over all relabellings (Mantel 1967; Lerman)."""

    name = "mantel"
    better = "higher"

    def of_tree(self, tree: Tree) -> Score:
        from partita.core.trees.ranking import sums_within

        scores, p, pairs = tree.clustered.scores(), float(tree.leaves), tree.pairs_within
        # Couples of pairs are the same, share one leaf, or are apart.
        sizes = tree.sizes.astype(np.float64)
        triples = sizes * (sizes - 1) * (sizes - 2)
        sharing = np.cumsum(triples[tree.leaves :] - triples[tree.children].sum(axis=1))[::-1]
        of_sharing = scores.leaf_squares - 2 * scores.squares
        of_apart = -of_sharing - scores.squares
        variance = (
            scores.squares * pairs / (p * (p - 1) / 2)
            + of_sharing * sharing / max(p * (p - 1) * (p - 2), 1)
            + of_apart * (pairs**2 - sharing - pairs) / max(p * (p - 1) * (p - 2) * (p - 3) / 4, 1)
        )
        variance[(variance <= 1e-12 * scores.squares) | np.isnan(tree.couples)] = np.nan
        total = sums_within(tree, scores.values) - pairs * scores.mean
        return tree.by_level(total / np.sqrt(variance))


def _distortion(tree: Tree) -> Floats:
    return np.maximum(0.5 - tree.excess / tree.couples, 0)
