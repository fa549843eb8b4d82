from itertools import permutations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from partita.core.trees.ranking import rank
from partita.plugins.indices.trees import levels, whole
from tests.trees import criterion, tree_of_z


@st.composite
def grown(draw, most=12):
    p, rng = draw(st.integers(3, most)), np.random.default_rng(draw(st.integers(0, 10**6)))
    z = np.round(rng.normal(size=p * (p - 1) // 2), draw(st.sampled_from([0, 1, 8])))
    return z, tree_of_z(z, criterion(draw(st.sampled_from(["avb", "average", "sl"]))), "global")


def within(tree, k):
    return pdist(tree.partition(k)[:, None]) == 0


def real_levels(tree):
    return np.flatnonzero(tree.is_level)[1:] + 1


@given(grown())
def test_stat_and_sd_count_the_couples(case):
    z, tree = case
    stat, sd = levels.Stat().of_tree(tree).levels, levels.Distortion().of_tree(tree).levels
    for k in real_levels(tree):
        inside = within(tree, k)
        couples = np.sign(z[inside][:, None] - z[~inside])
        u = (couples + 1).sum() / 2
        assert_allclose(
            stat[k - 1], (u - couples.size / 2) / np.sqrt(couples.size * (len(z) + 1) / 12)
        )
        assert_allclose(sd[k - 1], 1 - u / couples.size, atol=1e-12)
    assert np.isnan(stat[0])
    assert np.isnan(stat[~tree.is_level]).all()


@given(grown())
def test_the_cut_is_the_highest_local_maximum_and_never_inside_a_tie(case):
    _, tree = case
    ks = real_levels(tree)
    stat = np.concatenate([[-np.inf], tree.stat[ks - 1], [-np.inf]])
    peaks = [k for at, k in enumerate(ks, 1) if stat[at - 1] < stat[at] >= stat[at + 1]]
    assert list(np.flatnonzero(levels.Significant().of_tree(tree).levels == 1) + 1) == peaks
    assert tree.k == (ks[stat.argmax() - 1] if len(ks) else 1)
    assert_allclose(levels.Dif().of_tree(tree).levels[ks[:-1] - 1], -np.diff(stat[1:-1]))
    assert hierarchy.fcluster(tree.linkage, tree.k, "maxclust").max() == tree.k


@given(grown(most=5))
def test_mantel_is_standardised_over_all_relabellings(case):
    z, tree = case
    square, mantel = squareform(z), levels.Mantel().of_tree(tree).levels
    relabelled = np.array(
        [squareform(square[np.ix_(o, o)]) for o in permutations(range(tree.leaves))]
    )
    for k in real_levels(tree):
        sums = relabelled @ within(tree, k)
        expected = (sums[0] - sums.mean()) / sums.std() if sums.std() > 1e-9 else np.nan
        assert_allclose(mantel[k - 1], expected, atol=1e-6)


@given(grown())
def test_cophenetic_is_spearmans_correlation(case):
    z, tree = case
    heights, found = hierarchy.cophenet(tree.linkage), whole.Cophenetic().of_tree(tree)
    if np.ptp(heights) == 0 or np.ptp(z) == 0:
        assert found.value is None
        assert found.why_undefined
    else:
        assert_allclose(found.value, -stats.spearmanr(z, heights).statistic)


@given(grown(), st.sampled_from([0.01, 0.1]))
def test_each_stratum_is_as_long_as_the_tolerance_allows(case, tolerance):
    _, tree = case
    at = real_levels(tree)[::-1] - 1
    sd = levels.Distortion().of_tree(tree).levels[at]
    strata = levels.Stratum(tolerance).of_tree(tree).levels[at]
    for stratum in np.unique(strata):
        inside = np.flatnonzero(strata == stratum)
        assert np.ptp(sd[inside]) <= tolerance
        assert inside[-1] == len(sd) - 1 or np.ptp(sd[inside[0] : inside[-1] + 2]) > tolerance


@given(st.sampled_from([1, 7, 600_000]), st.sampled_from([1e-9, 1, 5000]), st.sampled_from([1, 10]))
def test_ranks_are_scipys_mid_ranks(size, spread, decimals):
    values = np.round(np.random.default_rng(size).normal(0, spread, size), decimals)
    ranking, expected = rank(values.copy()), 2 * stats.rankdata(values) - size - 1
    assert_array_equal(ranking.ranks, expected)
    assert_allclose(
        [ranking.squares, ranking.spread], [expected @ expected, values.std()], atol=1e-12
    )
