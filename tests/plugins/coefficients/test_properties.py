"""What holds for every built-in coefficient."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose
from scipy.spatial.distance import squareform

from partita.core.trees.similarity.reweighting import resampled
from tests.plugins.coefficients.building import (
    BINARY,
    BUILT_IN,
    OF_ROWS,
    answers,
    measure,
    suiting,
    table_of,
)
from tests.plugins.coefficients.definitions import DEFINITIONS, squared_canonical

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
few = settings(max_examples=12)


def vectors(similarity):
    links = [similarity.link_z(scale) for scale in ("local", "global")]
    return np.array([similarity.s, similarity.z, similarity.distances(), *links])


def close(found, expected):
    assert np.isfinite(found).all()
    assert_allclose(found, expected, atol=1e-8)


@pytest.mark.parametrize("name", [*DEFINITIONS, "mixed"])
@few
@given(answers())
def test_each_pair_is_its_definition_on_the_shared_rows(name, values):
    table = suiting(name, values - (name == "signed-affinity"))
    for s, (x, y) in zip(measure(name, table).s, combinations(table.columns, 2), strict=True):
        both = x.answered() & y.answered()
        pair = x.numbers()[both], y.numbers()[both]
        if min(len(set(side)) for side in pair) < 2:
            continue
        if name == "mixed":
            expected = squared_canonical(*pair, x.kind == "nominal", y.kind == "nominal")
        elif name in ("nominal", "ordinal"):
            growth = table.n * (table.n - 1) / (both.sum() * (both.sum() - 1))
            expected = DEFINITIONS[name](*pair) * growth
        else:
            expected = DEFINITIONS[name](*pair)
        close(s, expected)


@pytest.mark.parametrize("name", [name for name in OF_ROWS if BUILT_IN[name].is_pairwise])
@few
@given(answers())
def test_z_and_local_link_use_the_pairs_own_rows(name, values):
    table = suiting(name, values)
    whole = measure(name, table)
    found = np.c_[whole.z, whole.link_z("local")]
    for ours, (x, y) in zip(found, combinations(table.columns, 2), strict=True):
        pair = measure(name, replace(table, columns=(x, y)).take(x.answered() & y.answered()))
        close(ours, [pair.z.item(), pair.link_z("local").item()])


@pytest.mark.parametrize("name", OF_ROWS)
@few
@given(answers())
def test_weights_are_repeated_rows(name, values):
    weights = np.r_[1, np.random.default_rng(len(values)).integers(0, 4, len(values) - 1)]
    table = suiting(name, values)
    repeated = table.take(np.repeat(np.arange(len(values)), weights))
    weighted = replace(table, weights=weights * 1.0, weighting="frequency")
    close(vectors(measure(name, weighted)), vectors(measure(name, repeated)))


@pytest.mark.parametrize("name", OF_ROWS)
@few
@given(answers())
def test_order_of_rows_and_columns_changes_nothing(name, values):
    rng = np.random.default_rng(len(values))
    order, weights = rng.permutation(4), rng.uniform(0.2, 2, len(values))
    table = replace(suiting(name, values), weights=weights / weights.mean(), weighting="survey")
    moved = replace(table, columns=tuple(table.columns[at] for at in order))
    moved = moved.take(rng.permutation(len(values)))
    for ours, theirs in zip(*(vectors(measure(name, t)) for t in (table, moved)), strict=True):
        close(squareform(ours)[np.ix_(order, order)], squareform(theirs))


@pytest.mark.parametrize("name", OF_ROWS)
def test_a_constant_column_shows_no_association(name):
    values = np.random.default_rng(0).integers(0, 4, (30, 4)) * 1.0
    values[:, 1] = 3
    similarity = measure(name, suiting(name, values, weights=np.linspace(0.3, 1.7, 30)))
    assert np.isfinite(vectors(similarity)).all()
    # Loadings at right angles are less alike than random ones, so their z is below 0.
    close(squareform(similarity.z if BUILT_IN[name].is_pairwise else similarity.s)[1], 0)


@pytest.mark.parametrize("name", OF_ROWS)
def test_a_seldom_answered_copy_is_as_close_on_the_global_scale(name):
    rng = np.random.default_rng(0)
    half = rng.integers(0, 4, (2000, 4)) * 1.0
    half[:1000, 1] = half[:1000, 0]
    half[:, 3] = half[:, 1]
    values = np.vstack([half, half])
    values[2000:, 3] = np.nan
    similarity = measure(name, suiting(name, values))
    z, ranked = similarity.z, similarity.ranked()
    assert z[2] < 0.75 * z[0]
    assert ranked[2] == pytest.approx(ranked[0], rel=0.005)


@given(answers())
def test_binary_coefficients_are_distribution_equivalent(values):
    links = [vectors(measure(name, suiting(name, values)))[-2:] for name in BINARY]
    close(links, [links[0]] * len(links))
    close(links[0][1], measure("pearson", suiting("phi", values)).link_z("global"))


@pytest.mark.parametrize("name", ["pearson", "spearman"])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_many_blocks_match_pandas(name, gaps):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(25, 300)) + 1e6).round(1)
    values[rng.random(values.shape) < gaps] = np.nan
    expected = squareform(pd.DataFrame(values).corr(name).to_numpy(), checks=False)
    close(measure(name, table_of(values)).s, expected)
    close(measure(name, table_of(values), absolute=True).s, abs(expected))


def test_many_stacks_of_unequal_tables():
    rng = np.random.default_rng(0)
    values = rng.integers(0, rng.choice([2, 3, 40], 60), (80, 60))
    expected = [DEFINITIONS["ordinal"](x, y) for x, y in combinations(values.T, 2)]
    close(measure("ordinal", table_of(values)).s, expected)


@pytest.mark.parametrize("scale", ["raw", "local", "global"])
@pytest.mark.parametrize(
    ("name", "parameters"),
    [("pearson", {}), ("pearson", {"absolute": True}), ("affinity", {}), ("spearman", {})],
)
@few
@given(answers())
def test_a_batch_of_resamples_is_one_at_a_time(name, parameters, scale, values):
    table = table_of(values)
    weights = np.random.default_rng(0).multinomial(table.n, table.weights / table.n, 3)
    batch = resampled(table, BUILT_IN[name](**parameters), weights, scale)
    for found, counts in zip(batch, weights, strict=True):
        one = measure(name, table.take(np.repeat(np.arange(table.n), counts)), **parameters)
        close(found, one.distances() if scale == "raw" else one.link_z(scale))
