"""Each z against the mean and variance of its coefficient over the orders of the rows."""

from fractions import Fraction
from itertools import permutations
from math import comb, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import log_ndtr, ndtr

from partita.plugins.coefficients.largest_root import roy_moments
from tests.plugins.coefficients.building import BINARY, measure, table_of
from tests.plugins.coefficients.definitions import DEFINITIONS, squared_canonical


@st.composite
def tiny_pairs(draw, low=0, high=3):
    n = draw(st.integers(3, 6))
    values = st.lists(st.integers(low, high), min_size=n, max_size=n)
    varied = values.filter(lambda each: len(set(each)) > 1).map(np.array)
    return draw(varied), draw(varied)


def enumerated_z(definition, x, y):
    # Each distinct order stands for equally many of the n! orders.
    null = [definition(x, np.array(order)) for order in set(permutations(y))]
    return (definition(x, y) - np.mean(null)) / np.std(null) if np.std(null) > 1e-9 else 0


@pytest.mark.parametrize("name", ["affinity", "pearson", "spearman", "nominal", "ordinal"])
@given(tiny_pairs())
def test_z_is_exact(name, pair):
    z = measure(name, table_of(np.transpose(pair))).z
    assert_allclose(z, enumerated_z(DEFINITIONS[name], *pair), atol=1e-9)


@given(tiny_pairs(low=-3))
def test_signed_affinity_z_is_exact(pair):
    z = measure("signed-affinity", table_of(np.transpose(pair))).z
    assert_allclose(z, enumerated_z(DEFINITIONS["signed-affinity"], *pair), atol=1e-9)


@given(tiny_pairs(), st.sampled_from(["continuous", "nominal"]))
def test_mixed_z_is_exact_where_one_side_is_a_number(pair, kind):
    def definition(x, y):
        return squared_canonical(x, y, kind == "nominal", False)

    z = measure("mixed", table_of(np.transpose(pair), [kind, "continuous"])).z
    assert_allclose(z, enumerated_z(definition, *pair), atol=1e-8)


@pytest.mark.parametrize("name", BINARY)
@given(tiny_pairs(high=1))
def test_binary_z_and_mid_p_are_exact(name, pair):
    x, y = pair
    similarity = measure(name, table_of(np.transpose(pair), "ordinal"))
    assert_allclose(similarity.z, enumerated_z(np.dot, x, y), atol=1e-9)
    null = np.array([DEFINITIONS[name](x, np.array(order)) for order in set(permutations(y))])
    signs = np.sign(np.round(similarity.s - null, 12))
    assert_allclose(ndtr(similarity.link_z("local")), (signs.mean() + 1) / 2, atol=1e-12)


@pytest.mark.parametrize("cells", [(900, 30, 50, 1020), (1000, 0, 0, 1000), (2, 700, 900, 10)])
def test_mid_p_is_exact_far_in_both_tails(cells):
    a, b, c, d = cells
    table = table_of([[1, 1], [1, 0], [0, 1], [0, 0]], "ordinal", weights=cells)
    z = measure("jaccard", table).link_z("local").item()
    beyond = range(a + 1, a + min(b, c) + 1) if z > 0 else range(max(0, a - d), a)
    ways = [comb(a + b, k) * comb(c + d, a + c - k) for k in (a, *beyond)]
    tail = Fraction(2 * sum(ways) - ways[0], 2 * comb(sum(cells), a + c))
    assert abs(z) > 38
    assert log_ndtr(-abs(z)) == pytest.approx(log(tail.numerator) - log(tail.denominator), 1e-11)


def null_z(name, x, y, kind, copies):
    """z of x with shuffled copies of y, which should have mean 0 and sd 1."""
    rng = np.random.default_rng(0)
    batches = ([x, *(rng.permutation(y) for _ in range(10))] for _ in range(copies // 10))
    return np.ravel([measure(name, table_of(np.transpose(b), kind)).z[:10] for b in batches])


@pytest.mark.parametrize(("n", "a", "b"), [(21, 3, 4), (60, 8, 10), (400, 3, 3), (400, 5, 12)])
def test_largest_canonical_root_is_near_its_permutation_moments(n, a, b):
    z = null_z("mixed", np.arange(n) ** 2 * a // n**2, np.arange(n) % b, "nominal", 1000)
    assert abs(z.mean()) < 0.15
    assert abs(z.std() - 1) < 0.12


def test_polychoric_standard_error_is_near_its_permutation_sd():
    z = null_z("polychoric", np.arange(400) ** 2 // 40_000, np.arange(400) % 2, "ordinal", 600)
    assert abs(z.mean()) < 0.15
    assert abs(z.std() - 1) < 0.1


@pytest.mark.parametrize(("a", "b", "df"), [(2, 2, 6), (3, 7, 50), (10, 20, 60)])
def test_moments_of_roys_root_match_simulation(a, b, df):
    spans = np.linalg.qr(np.random.default_rng(0).normal(size=(4000, df, a)))[0]
    roots = np.linalg.norm(spans[:, :b], 2, axis=(1, 2)) ** 2
    mean, sd = roy_moments(a, b, df)
    assert abs(mean - roots.mean()) < 0.06 * sd
    assert sd == pytest.approx(roots.std(), rel=0.05)


def test_roys_root_has_a_closed_form_in_the_limit():
    assert 1e8 * roy_moments(2, 2, 1e8)[0] == pytest.approx(2 + np.pi / 2, rel=1e-4)
