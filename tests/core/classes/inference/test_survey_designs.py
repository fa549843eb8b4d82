"""Strata, the VLMR test and adjusted outcomes, against definitions and Mplus."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import partita
from partita.core.classes.inference.vlmr import upper_tail
from partita.core.data.sampling import Sampling
from tests.latent_models import panel

QUIET = {"bootstrap": 0, "no_store": True}


def stratified(seed=0):
    rng, frame = np.random.default_rng(seed), panel(120, seed)
    stratum = np.minimum(frame["home"] // 6, 9) + (frame["home"] == 59)
    return frame.assign(stratum=stratum, w=rng.uniform(0.5, 3, len(frame)), f=frame["home"] % 3 + 1)


@pytest.mark.parametrize("group", [None, "home"])
def test_a_stratified_mean_has_the_textbook_error(group):
    frame = stratified()
    options = {"survey_weight": "w", "strata": "stratum", "group": group}
    fit = partita.select_classes(frame, columns="c*", k=1, **options, **QUIET)[1]
    influence = frame["w"] * (frame["c0"] - np.average(frame["c0"], weights=frame["w"]))
    totals = influence.groupby([frame["stratum"], frame[group] if group else frame.index]).sum()
    by_stratum = totals.groupby(level=0).agg(lambda t: len(t) * t.var() if len(t) > 1 else t @ t)
    expected = np.sqrt(by_stratum.sum()) / frame["w"].sum()
    assert fit.standard_errors["se"].iloc[0] == pytest.approx(expected)


def test_frequencies_in_strata_are_repeated_rows():
    frame, options = stratified(), {"columns": "c*", "k": 2, "strata": "stratum", "tol": 1e-11}
    counted = partita.select_classes(frame, weight="f", **options, **QUIET)[2]
    repeated = partita.select_classes(frame.loc[frame.index.repeat(frame["f"])], **options, **QUIET)
    assert_allclose(counted.standard_errors["se"], repeated[2].standard_errors["se"], rtol=1e-4)


@pytest.mark.parametrize("group", [None, "home"])
def test_resamples_within_strata_vary_as_the_design_says(group):
    table = partita.select_classes(
        stratified(), columns="c*", k=1, strata="stratum", group=group, **QUIET
    ).data
    sampling, rng = Sampling.of(table, group, "stratum"), np.random.default_rng(0)
    values = table.column("stratum").numbers() / 3 + table.column("c0").numbers()
    totals = [sampling.resample(rng) @ values for _ in range(4000)]
    expected = sampling.covariance([(slice(None), values[:, None])], np.arange(table.rows))
    assert np.mean(totals) == pytest.approx(values.sum(), rel=0.005)
    assert np.var(totals) == pytest.approx(expected[0, 0], rel=0.06)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strata": "f", "group": "stratum"}, "Data rows 1 and .* cannot split a group"),
        ({"strata": "home", "group": "home"}, "only one group"),
        ({"vlmr": True, "select_variables": True}, "Select first"),
    ],
)
def test_an_impossible_design_is_refused(options, message):
    with pytest.raises(partita.InputError, match=message):
        partita.select_classes(stratified(), columns="c*", k=2, **options, **QUIET)


@given(st.integers(1, 30), st.floats(0.01, 80), st.floats(0.1, 50))
def test_equal_weights_give_the_tail_of_chi_square(df, value, scale):
    found = upper_tail(np.full(df, scale), value * scale)
    assert found == pytest.approx(stats.chi2.sf(value, df), abs=1e-6)


def test_weights_of_both_signs_give_the_tail_of_their_sum():
    """The difference of two χ²₂ variables has Laplace's distribution."""
    assert upper_tail(np.array([1.0, 1, -1, -1]), 3) == pytest.approx(np.exp(-1.5) / 2)


def exported(frame, **options):
    fit = partita.select_classes(frame, columns="c*", k=2, covariates="age", **options, **QUIET)[2]
    fit.export("classes.dta", bch_weights=True)
    weights = pd.read_stata("classes.dta")[["bch_1", "bch_2"]].to_numpy()
    assert_allclose(weights.mean(axis=0), fit.classes["share"], atol=1e-4)
    design = np.column_stack([np.eye(2).repeat(len(frame), axis=0), np.tile(frame["age"] - 40, 2)])
    return fit, design, weights.T.ravel()


def test_an_adjusted_mean_is_least_squares_with_the_exported_weights():
    frame = stratified().assign(mark=lambda f: f["mark"] + f["age"] / 10)
    fit, design, weights = exported(frame, outcomes="mark")
    slopes = np.linalg.solve(
        design.T * weights @ design, design.T * weights @ np.tile(frame.mark, 2)
    )
    expected = slopes[:2] + slopes[2] * design[:, 2].mean()
    assert_allclose(fit.findings["adjusted_outcomes"]["estimate"], expected, rtol=1e-6)
    assert np.ptp(fit.outcomes["estimate"].to_numpy()) > np.ptp(expected) + 0.5


def test_adjusted_probabilities_are_those_of_a_weighted_logit():
    from scipy.optimize import minimize
    from scipy.special import expit

    frame = stratified().assign(passed=lambda f: (f["mark"] + f["age"] / 20 > 2.5).astype(int))
    fit, design, weights = exported(frame, outcomes="passed")
    signs = 2 * np.tile(frame["passed"], 2) - 1
    best = minimize(lambda b: -weights @ np.log(expit(signs * (design @ b))), np.zeros(3))
    expected = expit(design @ best.x).reshape(2, -1).mean(axis=1)
    found = fit.findings["adjusted_outcomes"].query("answer == '1'")["estimate"]
    assert_allclose(found, expected, atol=1e-4)


def cases(shared, kind):
    every = json.loads((shared / "reference" / "models.json").read_text())["cases"]
    return [case for case in every if case["kind"] == kind]


def mplus_study(shared, case, **options):
    roles = {"weight": "survey_weight", "strata": "strata", "cluster": "group", "items": "columns"}
    options |= {roles[role]: names for role, names in case["columns"].items()}
    ks = [row["k"] for row in case["by_k"]]
    study = partita.select_classes(shared / "data" / case["file"], k=ks, **options, **QUIET)
    for row in case["by_k"]:
        assert study[row["k"]].metrics["loglik"] > row["loglik"] - 0.02
        assert study[row["k"]].metrics["n_params"] == row["n_params"]
    return study


def test_the_p_values_are_those_of_mplus(shared):
    for case in cases(shared, "vlmr"):
        study = mplus_study(shared, case, vlmr=True)
        for row in case["by_k"][1:]:
            found, theirs = study[row["k"]].metrics, row["tech11"]
            assert found["vlmr_p"] == pytest.approx(theirs["p_vlmr"], abs=0.003)
            assert found["lmr_p"] == pytest.approx(theirs["p_lmr_adjusted"], abs=0.003)


def test_design_based_errors_are_those_of_mplus(shared):
    for case in cases(shared, "complex_survey"):
        fit = mplus_study(shared, case, choose=case["k"], errors="robust")[case["k"]]
        order = np.argsort(case["estimates"]["shares"])[::-1]
        for item, errors in case["estimates"]["item_probs_se"].items():
            ours = fit.standard_errors.loc[item, "se"].fillna(0).to_numpy().reshape(2, -1)
            assert_allclose(ours.T, np.array(errors)[order], atol=0.001)
