from dataclasses import dataclass
from decimal import Decimal, localcontext
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import partita
from partita.core.trees.agglomeration.engine import agglomerate, record_update
from partita.core.trees.agglomeration.hierarchy import Hierarchy
from partita.core.trees.agglomeration.keys import keys_of_z, log_tail, z_of_keys
from partita.core.trees.agglomeration.rules import Recurrence
from tests import trees
from tests.trees import criterion, letters, merged_sets, tree_of_z

CLASSICAL = ["single", "complete", "average", "weighted", "centroid", "median", "ward"]
EVERY_CRITERION = sorted(set(trees.REGISTRY.of_kind("criterion")) - {"homogeneity"})
few = settings(max_examples=12)
unit = st.sampled_from([0, 0.3, 0.5, 1])


@st.composite
def scores(draw, most=8):
    """z for all pairs: from three values, which makes ties everywhere, or continuous."""
    p, rng = draw(st.integers(2, most)), np.random.default_rng(draw(st.integers(0, 10**6)))
    pairs = p * (p - 1) // 2
    return rng.choice([-0.5, 0.25, 1], pairs) if draw(st.booleans()) else rng.normal(0, 0.8, pairs)


def assert_same_tree(tree, expected):
    merges, values = expected
    assert merged_sets(tree.linkage, range(tree.leaves)) == merges
    assert_allclose(tree.tails[::-1], values, atol=1e-9)


@pytest.mark.parametrize("name", trees.TAILS)
@few
@given(scores(most=7))
def test_criteria_of_links_equal_their_definitions(name, z):
    assert_same_tree(tree_of_z(z, criterion(name), "local"), trees.of_links(z, trees.TAILS[name]))


@given(scores(), unit, unit)
def test_the_vl_family_equals_its_definition(z, epsilon, xi):
    expected = trees.of_links(z, lambda g: 1 - g.max() ** trees.power(len(g), epsilon, xi))
    assert_same_tree(tree_of_z(z, criterion("vl", epsilon=epsilon, xi=xi), "local"), expected)


@given(scores(), unit)
def test_epsilon_0_is_single_linkage(z, xi):
    ours = tree_of_z(z, criterion("vl", epsilon=0, xi=xi), "global")
    assert_array_equal(ours.children, tree_of_z(z, criterion("single"), "raw").children)


RECURRENCES = [(0.5, 0.5, 0, 0.25), (0.6, 0.2, 0.1, -0.1), (0.4, 0.4, 0.2, 0), (0.5, 0.5, 0, 0)]


@given(scores(), st.sampled_from([*RECURRENCES, (0.5, 0.5, 0, -0.5)]), unit, unit)
def test_the_extension_to_vl_equals_its_definition(z, numbers, epsilon, xi):
    free = dict(zip(["alpha_a", "alpha_b", "beta", "delta"], numbers, strict=True))
    expected = trees.of_recurrence(
        stats.norm.sf(z),
        lambda *sizes: numbers,
        lambda q, a, b: 1 - (1 - q) ** trees.power(a * b, epsilon, xi),
    )
    rule = criterion("lance-williams", **free, epsilon=epsilon, xi=xi)
    assert_same_tree(tree_of_z(z, rule, "local"), expected)


def wards_coefficients(a, b, c):
    return np.array([a + c, b + c, -c, 0]) / (a + b + c)


@pytest.mark.parametrize("scale", ["raw", "local"])
@pytest.mark.parametrize("name", [*CLASSICAL, "flexible", "lance-williams"])
@few
@given(scores())
def test_recurrences_equal_the_naive_search(name, scale, z):
    rule = criterion(name)
    exponent = 2 if rule.squared else 1
    distances = 1 - z / 100 if scale == "raw" else stats.norm.sf(z)
    coefficients = wards_coefficients if name == "ward" else rule.coefficients
    expected = trees.of_recurrence(
        distances**exponent, coefficients, lambda d, a, b: d ** (1 / exponent)
    )
    assert_same_tree(tree_of_z(z, rule, scale), expected)


@pytest.mark.parametrize("name", CLASSICAL)
def test_classical_criteria_give_scipys_linkage(name):
    data = trees.planted(groups=6, size=25, rows=40)
    tree = trees.tree_of(data, trees.coefficient("pearson"), criterion(name))
    expected = hierarchy.linkage(squareform(1 - data.corr().to_numpy(), checks=False), name)
    assert_allclose(tree.linkage, expected, atol=1e-12)


@pytest.mark.parametrize("name", EVERY_CRITERION)
@few
@given(scores(most=14), st.randoms(use_true_random=False))
def test_the_order_of_the_columns_changes_no_merge(name, z, random):
    square, rule = squareform(z), criterion(name)
    names, order = letters(len(square)), random.sample(range(len(square)), len(square))
    moved = [names[at] for at in order]
    first = tree_of_z(z, rule, rule.scales[0])
    second = tree_of_z(squareform(square[np.ix_(order, order)]), rule, rule.scales[0], moved)
    assert merged_sets(first.linkage, names) == merged_sets(second.linkage, moved)
    assert first.k == second.k
    assert hierarchy.is_valid_linkage(first.linkage)


@pytest.mark.parametrize("name", ["avl", "average", "ward", "single"])
def test_the_chain_and_the_general_search_agree_on_a_large_tree_with_ties(name):
    rule, rng = criterion(name), np.random.default_rng(1)
    distances, ranks = rng.integers(1, 30, 300 * 299 // 2) / 7, rng.permutation(300)
    chain, general = (
        agglomerate(Recurrence(distances, rule.update, rule.weight), ranks, reducible=reducible)
        for reducible in (True, False)
    )
    assert_array_equal(chain.children, general.children)


PRECISE_LINKS = {
    "sl": max,
    "avb": lambda g: max(g) ** Decimal(len(g)).sqrt(),
    "avl": lambda g: max(g) ** len(g),
    "complete": min,
    "average": lambda g: sum(g) / len(g),
    "maximum": lambda g: 1 - (1 - min(g)) ** len(g),
}


@pytest.mark.parametrize("shift", [9.5, -12])
@pytest.mark.parametrize("name", PRECISE_LINKS)
def test_links_that_round_to_0_or_1_give_the_tree_of_exact_arithmetic(name, shift):
    z = shift + np.random.default_rng(0).random(15) / 3
    with localcontext(prec=250):
        lesser = [Decimal(value).exp() for value in special.log_ndtr(-abs(z))]
        links = dict(zip(combinations(range(6), 2), lesser, strict=True))

        def key(a, b):
            found = [links[min(x, y), max(x, y)] for x in a for y in b]
            link = PRECISE_LINKS[name](found if shift < 0 else [1 - q for q in found])
            return float((-link.ln()).ln())

        merges, _ = trees.naive(6, key)
    assert merged_sets(tree_of_z(z, criterion(name), "local").linkage, range(6)) == merges


@pytest.mark.parametrize("name", EVERY_CRITERION)
def test_tails_that_underflow_keep_their_order(name):
    """Three groups of 5, with every 1 − γ below 10⁻¹⁹⁰⁰⁰."""
    apart = pdist(np.arange(15)[:, None] % 3) > 0
    z = 302 - 2.0 * apart + np.random.default_rng(0).random(105) / 20
    tree = tree_of_z(z, criterion(name), "local")
    assert set(tree.children[0]) == set(np.array(np.triu_indices(15, 1))[:, z.argmax()])
    assert tree.is_level.all()
    if name not in ("fisher", "normal", "uniform", "maximum"):
        assert_array_equal(pdist(tree.partition(3)[:, None]) > 0, apart)


def test_keys_follow_scipys_logarithm_of_the_normal_cdf():
    z = np.concatenate([np.random.default_rng(0).uniform(-45, 45, 20_000), [-30, 0, 30, 2000]])
    expected = np.where(z > 9, special.log_ndtr(-z), np.log(-special.log_ndtr(np.minimum(z, 9))))
    keys = keys_of_z(z.copy())
    assert_allclose(keys, expected, rtol=1e-13, atol=1e-12)
    assert_allclose(log_tail(keys), special.log_ndtr(-z), rtol=1e-9, atol=1e-200)
    assert_allclose(z_of_keys(keys), z, atol=1e-9)


def test_fishers_tails_hold_beyond_underflow():
    from partita.plugins.criteria.combined import _log_gamma_tails

    shape, x = np.array([3.0, 400, 5000]), np.array([2000.0, 3000, 900])
    upper, lower = _log_gamma_tails(shape, x)
    poisson = [stats.poisson.logpmf(np.arange(20_000), mean) for mean in x]
    assert_allclose(
        upper[:2], [special.logsumexp(poisson[0][:3]), special.logsumexp(poisson[1][:400])]
    )
    assert_allclose(lower[2], special.logsumexp(poisson[2][5000:]))


@dataclass(frozen=True)
class RootMeanSquare(partita.Criterion):
    name = "rms"

    def update(self, ac, bc, ab, a, b, c):
        return np.sqrt((a * ac**2 + b * bc**2) / (a + b))


@dataclass(frozen=True)
class Branching(partita.Criterion):
    name = "branching"

    def update(self, ac, bc, ab, a, b, c):
        return np.sqrt(np.average([ac**2, bc**2], axis=0, weights=[a, b])) if a > 0 else ac


@pytest.mark.parametrize(("rule", "is_compiled"), [(RootMeanSquare(), True), (Branching(), False)])
@few
@given(scores())
def test_an_outside_update_is_compiled_if_it_can_be_and_right_either_way(rule, is_compiled, z):
    square = squareform(1 - z / 100)
    expected = trees.naive(len(square), lambda a, b: np.sqrt(np.mean(square[np.ix_(a, b)] ** 2)))
    assert_same_tree(tree_of_z(z, rule, "raw"), expected)
    assert (record_update(rule.update) is not None) == is_compiled


@pytest.mark.parametrize(
    "update",
    [
        lambda ac, bc, ab, a, b, c: ac,
        lambda ac, bc, ab, a, b, c: ab + 1,
        lambda ac, bc, ab, a, b, c: abs(-ac + bc) ** 1.5 + np.log(a + c) / 2**b,
    ],
)
def test_a_recorded_formula_gives_what_python_gives(update):
    distances = np.random.default_rng(0).random(66)
    recorded, called = (
        agglomerate(Recurrence(distances.copy(), update, key=key), np.arange(12), reducible=False)
        for key in (None, lambda statistics, a, b: statistics)
    )
    assert record_update(update) is not None
    assert_allclose(recorded.keys, called.keys)


@pytest.mark.parametrize("reducible", [True, False])
def test_an_update_that_gives_nan_is_reported(reducible):
    rule = Recurrence(np.arange(1.0, 16), lambda ac, bc, *_: np.sqrt(-ac - bc))
    with pytest.raises(partita.InputError, match="not a number"):
        agglomerate(rule, np.arange(6), reducible=reducible)


def test_a_false_claim_of_reducibility_still_gives_a_tree():
    rule = Recurrence(np.random.default_rng(0).random(780), lambda ac, bc, *_: ac * bc)
    merges = agglomerate(rule, np.arange(40), reducible=True)
    assert hierarchy.is_valid_linkage(np.column_stack([merges.children, merges.keys, merges.sizes]))


def test_a_chain_of_3000_leaves_needs_no_recursion():
    steps = np.arange(2999)
    tree = Hierarchy(
        np.column_stack([steps + 1, np.append(0, steps[:-1] + 3000), steps, steps + 2])
    )
    assert_array_equal(tree.order, np.arange(3000))
    assert_array_equal(tree.partition(2), np.arange(3000) == 2999)
    assert tree.newick(letters(3000)).count("(") == 2999


def test_newick_quotes_names_and_gives_branch_lengths():
    tree = Hierarchy(np.array([[0, 2, 1, 2], [1, 3, 2.5, 3]]))
    assert tree.newick(["a", "it's (b)", "c_1"]) == "((a:1,'c_1':1):1.5,'it''s (b)':2.5);"
