import gc
import weakref
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import log_ndtr, ndtr

from partita import cluster_variables, read_table
from partita.core.trees.similarity.default_coefficient import auto_coefficient
from partita.core.trees.similarity.links import two_sided
from partita.core.trees.similarity.pairs import pair_at, pair_positions
from tests.plugins.coefficients.building import measure, table_of

VALUES = np.random.default_rng(0).normal(size=(60, 5))


def test_positions_follow_scipys_order():
    pairs = list(combinations(range(9), 2))
    assert [pair_at(9, at) for at in range(36)] == pairs
    first, second = np.transpose(pairs)
    assert list(pair_positions(9, second, first)) == list(range(36))


def test_runs_share_s_and_own_the_rest():
    table = table_of(VALUES)
    similarity = measure("pearson", table)
    assert measure("pearson", table).s is similarity.s
    assert not similarity.s.flags.writeable
    similarity.link_z("global")[:] = 0
    assert similarity.link_z("global").std(ddof=1) == pytest.approx(1)


def test_vectors_go_with_their_table_without_a_collection():
    table = table_of(VALUES)
    vector = weakref.ref(measure("pearson", table).s)
    gc.disable()
    del table
    freed = vector() is None
    gc.enable()
    assert freed


@pytest.mark.parametrize("values", [VALUES[:, :2], VALUES[:, :1] * [1, 3, 7, 0.1]])
def test_global_link_is_a_half_where_pairs_do_not_differ(values):
    assert (measure("pearson", table_of(values)).link_z("global") == 0).all()


def test_two_sided_link_is_exact_where_the_cdf_rounds_to_one():
    near, far = np.array([1e-4, 0.5, 3]), np.array([9.0, 40, 3000])
    assert_allclose(ndtr(two_sided(near.copy())), 2 * ndtr(near) - 1)
    assert_allclose(log_ndtr(-two_sided(far.copy())), np.log(2) + log_ndtr(-far))
    assert np.isfinite(two_sided(np.zeros(1)))


def test_the_minority_is_reversed_whatever_the_order():
    values = (VALUES + 2 * VALUES[:, :1]) * [-1, 1, 1, -1, 1]
    values[::7, 2] = np.nan
    blind = measure("pearson", table_of(values), absolute=True)
    assert list(blind.directions(range(5))) == [-1, 1, 1, -1, 1]
    assert list(blind.directions([0, 1])) == [1, -1]
    assert list(blind.directions([1, 0])) == [-1, 1]
    assert list(blind.directions([3])) == [1]
    assert list(measure("pearson", table_of(values)).directions([0, 1])) == [1, 1]


COUNTS = np.random.default_rng(0).poisson(30, (8, 5))
SITES = np.array(list("abcdefgh"))


@pytest.mark.parametrize(
    ("table", "name"),
    [
        (table_of(COUNTS, row_labels=SITES), "affinity"),
        (table_of(COUNTS), "loadings"),
        (table_of(COUNTS, row_labels=np.arange(8)), "loadings"),
        (table_of(COUNTS + 0.5, row_labels=SITES), "loadings"),
        (table_of(COUNTS - 30, row_labels=SITES), "loadings"),
        (table_of(1 + COUNTS % [6, 6, 6, 6, 99], "ordinal", row_labels=SITES), "loadings"),
        (table_of(COUNTS % 2, "nominal", row_labels=SITES), "loadings"),
        (table_of(COUNTS % 4, ["nominal", *["ordinal"] * 4]), "mixed"),
    ],
)
def test_auto(table, name):
    assert auto_coefficient(table)[:2] == (name, {})
    if name == "loadings":
        assert auto_coefficient(table, by_stat=True)[:2] == ("pearson", {"absolute": True})


@pytest.mark.parametrize(("first", "name"), [("site", "affinity"), ("respondent", "loadings")])
def test_respondents_scores_are_no_frequency_table(first, name):
    frame = pd.DataFrame({first: SITES, **dict(zip("vwxyz", COUNTS.T, strict=True))})
    assert auto_coefficient(read_table(frame))[0] == name


def test_rare_counts_are_told_from_answers_that_start_at_zero():
    def chosen(values, **options):
        frame = pd.DataFrame(values, [f"place {at}x" for at in range(60)]).add_prefix("v")
        data = frame.reset_index(**options)
        study = cluster_variables(data, criterion="sl", permutations=0, no_store=True)
        return study.run.params["coefficient"], study.reasons[0]

    rng = np.random.default_rng(0)
    rare = rng.poisson(np.outer(rng.lognormal(0, 0.6, 60), rng.lognormal(-0.7, 0.5, 20))).clip(0, 9)
    assert chosen(rare, names="site")[0] == "affinity"
    assert chosen(rare, drop=True)[0] == "affinity"
    symptoms = rng.choice(4, (60, 9), p=[0.6, 0.25, 0.1, 0.05])
    with_age = np.column_stack([symptoms > 0, rng.integers(18, 80, 60)])
    for answers in symptoms, with_age:
        name, reason = chosen(answers, names="site")
        assert name == "loadings"
        assert "counts" not in reason
