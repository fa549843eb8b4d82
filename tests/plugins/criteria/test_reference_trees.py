"""Values from LLAhclust, ClustOfVar and the definitions, in ../shared/reference."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.distance import squareform

from partita.plugins.indices.trees.levels import Mantel
from tests import trees
from tests.trees import as_sets, coefficient, criterion, merged_sets

LLA = {"lla_0": "sl", "lla_0.5": "avb", "lla_1": "avl", "tippett": "avl"}


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "reference" / "hierarchies.json").read_text())


def read(shared, case):
    return pd.read_csv(shared / "data" / case["file"], index_col=0)[case["variables"]]


def assert_levels(found, expected, **tolerance):
    assert_allclose(found[::-1], np.array(expected, float), **({"rtol": 1e-8} | tolerance))


@pytest.mark.parametrize("name", ["usarrests", "mtcars", "bin_zoo"])
def test_llahclust(shared, reference, name):
    case = reference["lla"][name]
    measure = coefficient("phi", null_model="poisson") if "bin" in name else coefficient("pearson")
    for method, expected in case["trees"].items():
        rule = criterion(LLA.get(method, method))
        tree = trees.tree_of(read(shared, case), measure, rule, "global")
        assert merged_sets(tree.linkage, case["variables"]) == as_sets(expected["merges"]), method
        heights = tree.tails[::-1] if method == "tippett" else tree.linkage[:, 2]
        assert_allclose(heights, expected["heights"], rtol=1e-8)
        assert_levels(Mantel().of_tree(tree).levels, expected["parteval"]["global_stat"], atol=1e-7)
        if "stat" in expected:
            assert_levels(tree.stat, expected["stat"])
            assert_levels(1 - tree.tails, expected["gamma"])


@pytest.mark.parametrize("name", ["sl", "avb", "avl", "average", "complete"])
def test_each_merge_of_a_table_with_ties_is_a_best_one(reference, name):
    case = reference["lla"]["bin_sipoo"]
    tree = trees.tree_of_z(case["z_pair"], criterion(name), "global", case["variables"])
    gamma, clusters = squareform(case["p_global"]), {leaf: [leaf] for leaf in range(tree.leaves)}

    def tail(first, second):
        return trees.TAILS[name](gamma[np.ix_(clusters[first], clusters[second])].ravel())

    tails = {(x, y): tail(x, y) for x in clusters for y in clusters if x < y}
    for node, (first, second) in enumerate(tree.children.tolist(), tree.leaves):
        assert tails[first, second] <= min(tails.values()) + 1e-8
        clusters[node] = clusters.pop(first) + clusters.pop(second)
        tails = {pair: value for pair, value in tails.items() if clusters.keys() >= set(pair)}
        tails |= {(other, node): tail(other, node) for other in clusters if other != node}
    assert not tree.is_level.all()


@pytest.mark.parametrize("name", ["freq_author", "freq_smoke"])
def test_affinity(shared, reference, name):
    case = reference["affinity"][name]
    data, affinity = read(shared, case), coefficient("affinity")
    for scale, key in ("global", "trees_global"), ("local", "trees_pair"):
        for expected in case[key].values():
            rule = criterion("vl", epsilon=expected["eps"], xi=expected["xi"])
            tree = trees.tree_of(data, affinity, rule, scale)
            assert merged_sets(tree.linkage, case["variables"]) == as_sets(expected["merges"])
            assert_levels(1 - tree.tails, expected["gamma"])
            assert_levels(tree.stat, expected["stat"])
    raw, expected = (
        trees.tree_of(data, affinity, criterion("single")),
        case["tree_raw_single_linkage"],
    )
    assert merged_sets(raw.linkage, case["variables"]) == as_sets(expected["merges"])
    assert_allclose(1 - raw.linkage[:, 2], expected["affinity"], rtol=1e-9)


@pytest.mark.parametrize("name", ["mixed_wine", "mtcars"])
def test_clustofvar(shared, reference, name):
    case = reference["clustofvar"][name]
    tree = trees.tree_of(read(shared, case), coefficient("mixed"), criterion("homogeneity"))
    assert merged_sets(tree.linkage, case["variables"]) == as_sets(case["merges"])
    assert_allclose(tree.linkage[:, 2], case["heights"], rtol=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_homogeneity_equals_its_definition(seed):
    data = trees.planted(groups=3, size=4, rows=15, strength=0.7, seed=seed)
    r = np.corrcoef(data.T)

    def first(members):
        return np.linalg.eigvalsh(r[np.ix_(members, members)])[-1]

    merges, losses = trees.naive(12, lambda a, b: first(a) + first(b) - first(a + b))
    tree = trees.tree_of(data, coefficient("pearson"), criterion("homogeneity"))
    assert merged_sets(tree.linkage, range(12)) == merges
    assert_allclose(tree.linkage[:, 2], losses)


@pytest.mark.parametrize("scale", ["global", "local"])
def test_distribution_equivalent_coefficients_give_one_tree(scale):
    data = (trees.planted(rows=60) > stats.norm.ppf(np.linspace(0.2, 0.8, 15))).astype(int)
    names = ["jaccard", "dice", "ochiai", "simple-matching", "phi", "yule"]
    first, *others = (trees.tree_of(data, coefficient(n), criterion("avb"), scale) for n in names)
    for other in others:
        assert_allclose(other.linkage, first.linkage)
