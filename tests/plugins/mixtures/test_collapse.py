"""Maxima that come from a class shrinking must not win."""

import numpy as np
import pandas as pd
import pytest

import partita
from partita.core.reading import table_as_given
from partita.plugins.mixtures.numeric import Gaussian
from tests.mixing import fitted, table_of


@pytest.mark.parametrize("covariance", ["diagonal", "full"])
def test_a_chance_huddle_of_a_few_rows_is_no_class(covariance):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 2)), columns=["x0", "x1"])
    frame.iloc[:4] = frame.iloc[0].to_numpy() + rng.normal(size=(4, 2)) * 0.003
    options = {"k": "1-3", "bootstrap": 0, "no_store": True, "set": {"covariance": covariance}}
    study = partita.select_classes(frame, **options)
    assert study.table.query("degenerate == 0").sort_values("bic").k.iloc[0] == 1


@pytest.mark.parametrize("covariance", ["diagonal", "full"])
@pytest.mark.parametrize(("size", "sd", "centre"), [(100, 0.005, 0), (5, 1, 30)])
def test_a_large_tight_class_and_a_small_wide_one_are_real(covariance, size, sd, centre):
    rng = np.random.default_rng(0)
    values = np.vstack([rng.normal(size=(200, 2)), rng.normal(centre, sd, size=(size, 2))])
    model = partita.LatentClasses(2, set={"covariance": covariance}).fit(values)
    assert model.flags_ == []
    assert model.shares_[1] == pytest.approx(size / (200 + size), abs=0.005)


def test_a_class_narrower_than_the_rounding_has_collapsed():
    table = table_of(pd.DataFrame({"x0": np.arange(100.0) % 5}))
    means, sizes = np.array([[1.0], [4.0]]), np.array([50.0, 50.0])
    for variance, expected in [(0.05, True), (0.2, False)]:
        parameters = {"means": means, "variances": np.array([[1.0], [variance]])}
        assert Gaussian().has_collapsed(table, parameters, sizes) is expected


def test_one_class_of_a_rare_answer_has_not_collapsed():
    values = pd.DataFrame({"x0": np.arange(100) < 3, "x1": np.arange(100.0)}).astype(float)
    assert partita.LatentClasses(1, model="gaussian").fit(values).flags_ == []


def test_ratings_with_a_ceiling(shared, cli_json):
    file = shared / "inputs" / "likert_gaussian.csv"
    common = ["classes", file, "--id", "id", "--bootstrap", 0, "--no-store"]
    answer = cli_json(*common, "--model", "gaussian", "--k", "1-4")
    for run in answer["runs"]:
        least_sd = min(min(row["values"]) for row in run["profiles"] if row["statistic"] == "sd")
        assert run["metrics"]["degenerate"] == (least_sd < 12**-0.5)
        assert not (run["metrics"]["degenerate"] and run["id"] == answer["recommended"])
    equal = cli_json(*common, "--model", "gaussian", "--k", 3, "--set", "variances=equal")
    nominal = cli_json(*common, "--k", 3)
    for proper, loglik in [(equal, -1542.496), (nominal, -1484.5966)]:
        assert proper["runs"][0]["metrics"]["loglik"] == pytest.approx(loglik, abs=1e-3)
        assert proper["recommended"] == 1


def test_a_class_on_one_value_is_flagged_where_nothing_else_is_found():
    table = table_as_given(np.repeat([[0.5], [1.5]], 20, axis=0), None, "continuous")
    fit = fitted(table, Gaussian(), 2, starts=8)
    assert Gaussian().has_collapsed(table, fit.parameters, fit.shares * 40)


def test_values_too_large_to_square_are_refused():
    values = np.random.default_rng(0).normal(size=(50, 2)) * 1e160
    with pytest.raises(partita.InputError, match="too large"):
        partita.LatentClasses(2).fit(values)


def scale_means(n=1500):
    """Means of five ratings from one population. Some tick 3 throughout, and some skip an item."""
    rng = np.random.default_rng(0)
    ratings = np.round(rng.normal(2.8, 0.7, (n, 1)) + rng.normal(0, 0.5, (n, 5))).clip(1, 4)
    ratings[rng.random(n) < 0.2] = 3
    ratings[rng.random(n) < 0.03, 0] = np.nan
    return pd.DataFrame({"x0": np.nanmean(ratings, axis=1), "x1": rng.normal(size=n)})


@pytest.mark.parametrize(("sd", "expected"), [(0.03, True), (0.1, True), (0.3, False)])
def test_a_class_on_a_heap_has_collapsed_though_rare_values_make_the_steps_fine(sd, expected):
    parameters = {
        "means": np.array([[2.7, 0], [3, 0]]),
        "variances": np.array([[0.5, 1], [sd**2, 1]]),
    }
    sizes = np.array([1100.0, 400.0])
    assert Gaussian().has_collapsed(table_of(scale_means()), parameters, sizes) is expected


def test_no_recommended_class_is_those_who_share_a_value():
    frame = scale_means()
    study = partita.select_classes(frame, k="1-3", model="gaussian", bootstrap=0, no_store=True)
    for _, members in frame.x0.groupby(study.recommended.labels):
        assert members.value_counts(normalize=True).max() < 0.6


def test_coarse_classes_with_gaps_between_them_have_not_collapsed():
    rng = np.random.default_rng(0)
    values = np.round(rng.normal(np.arange(600) % 2 * 8, 0.6))[:, None]
    found = partita.LatentClasses(2, model="gaussian", random_state=0).fit(values)
    assert found.flags_ == []
    assert found.shares_ == pytest.approx([0.5, 0.5])
