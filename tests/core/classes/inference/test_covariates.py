"""Covariates and outcomes as users bring them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from statsmodels.stats.multitest import multipletests

import partita
from tests.inferring import ITEMS, fitted, sample

FRAME = sample()
TOTAL = FRAME[ITEMS].sum(axis=1)


def notes(table):
    return " ".join(table.attrs["notes"])


def test_by_default_nothing_changes_the_classes():
    frame = FRAME.assign(age=FRAME["age"].mask(FRAME.index < 50))
    plain, related = fitted(frame), fitted(frame, covariates="age,region", outcomes="score")
    pd.testing.assert_frame_equal(related.posteriors, plain.posteriors, check_exact=True)
    assert "550 respondents. Another 50 lack a covariate" in notes(related.odds_ratios)
    shaped = fitted(frame, covariates="age", covariate_method="one-step")
    assert shaped.data.n == 550
    assert "they shape these classes" in shaped.experiment.conclusion.reasons[-1]


def test_corrections_remove_the_bias_of_plain_assignment():
    frame, slopes, means = sample(30_000), {}, {}
    for method in ("uncorrected", "ml", "bch"):
        methods = {"covariate_method": method, "outcome_method": method}
        fit = fitted(frame, covariates="age,region", outcomes="score", starts=4, **methods)
        slopes[method] = fit.odds_ratios.loc[("age", 2), "coefficient"]
        means[method] = np.ptp(fit.outcomes["estimate"].iloc[:2])
    assert slopes.pop("uncorrected") < 0.05
    assert means.pop("uncorrected") < 0.85
    assert_allclose(list(slopes.values()), 0.06, atol=0.005)
    assert_allclose(list(means.values()), 1, atol=0.05)


@settings(max_examples=8)
@given(st.floats(-6, 6), st.floats(-1e3, 1e3), st.sampled_from(["ml", "bch", "one-step"]))
def test_units_of_a_covariate_do_not_matter(power, shift, method):
    options = {"k": 2, "covariates": "age", "covariate_method": method, "keep": "codes"}
    plain = fitted(FRAME, **options).odds_ratios.loc["age"]
    moved = fitted(FRAME.assign(age=(FRAME["age"] + shift) * 10**power), **options)
    found = moved.odds_ratios.loc["age"]
    assert_allclose(found[["coefficient", "se"]] * 10**power, plain[["coefficient", "se"]], 1e-4)


def test_words_are_coded_against_the_most_frequent_or_the_first_in_order():
    usual = fitted(FRAME, covariates="region").odds_ratios
    assert list(usual.index.unique("term")) == ["(intercept)", "region: south", "region: west"]
    ordered = fitted(FRAME, covariates="region", type="region=west<south<north").odds_ratios
    assert_allclose(
        ordered.loc["region: north", "odds_ratio"],
        1 / usual.loc["region: west", "odds_ratio"],
        1e-6,
    )
    codes = FRAME.assign(region=FRAME["region"].map({"north": 1, "south": 2, "west": 3}))
    assert len(fitted(codes, covariates="region").odds_ratios) == 4
    assert_allclose(fitted(codes, covariates="region", type="region=nominal").odds_ratios, usual)


def test_a_category_seen_only_beside_a_missing_covariate_is_no_term():
    frame = FRAME.assign(age=FRAME["age"].mask(FRAME["region"] == "west"))
    terms = fitted(frame, covariates="age,region").odds_ratios.index.unique("term")
    assert list(terms) == ["(intercept)", "age", "region: south"]


def test_another_reference_class_changes_the_odds_but_not_the_tests():
    first, third = (fitted(FRAME, covariates="age", reference_class=c) for c in (1, 3))
    one, other = first.odds_ratios.loc["age", 3], third.odds_ratios.loc["age", 1]
    assert (one["low"], one["high"]) == pytest.approx((1 / other["high"], 1 / other["low"]))
    pd.testing.assert_frame_equal(
        first.findings["covariate_tests"], third.findings["covariate_tests"]
    )


@pytest.mark.parametrize("method", ["ml", "one-step", "uncorrected", "bch"])
def test_separation_gives_no_estimate_instead_of_a_huge_one(method):
    frame = FRAME.assign(club=np.where((TOTAL >= 10) & (FRAME.index % 3 == 0), "member", "no"))
    fit = fitted(frame, covariates="club,age", covariate_method=method)
    assert fit.odds_ratios.loc["club: member", 3].drop("against").isna().all()
    assert np.isnan(fit.findings["covariate_tests"]["p"][0])
    if method == "bch":
        assert "BCH has no solution" in notes(fit.odds_ratios)
    else:
        assert "'club: member'" in notes(fit.odds_ratios)
        assert fit.odds_ratios.loc["age", "se"].between(0.005, 0.03).all()


def test_the_bootstrap_says_how_many_resamples_separated():
    is_member = ((TOTAL >= 10) & (FRAME.index % 3 == 0)) | (FRAME.index == TOTAL.idxmin())
    frame = FRAME.assign(club=np.where(is_member, "member", "no"))
    options = {"covariate_method": "uncorrected", "errors": "bootstrap", "error_resamples": 40}
    found = fitted(frame, covariates="club,age", **options).odds_ratios
    lone = found.loc["club: member", 3]
    assert np.isfinite(lone["coefficient"])
    assert np.isnan(lone["se"]), "about 1 resample in e lacks that one member"
    assert found.loc["age", "se"].notna().all()
    assert "resamples some estimate did not exist" in notes(found)


def test_outcomes_get_means_or_probabilities_and_pairwise_tests():
    frame = FRAME.assign(grade=FRAME["score"].round().clip(0, 3), passed=(FRAME["score"] > 1) + 0)
    fit = fitted(frame, outcomes="grade,passed,plan", outcome_method="uncorrected")
    by_class, found = frame.groupby(fit.labels.to_numpy()), fit.outcomes.sort_index()
    assert_allclose(found.loc["grade", "mean"]["estimate"], by_class["grade"].mean())
    assert_allclose(found.loc["grade", "mean"]["sd"], by_class["grade"].std(ddof=0))
    assert_allclose(found.loc["passed", "1"]["estimate"], by_class["passed"].mean())
    assert list(fit.findings["outcome_tests"]["df"]) == [2, 2, 4]
    for _, pairs in fit.findings["outcome_pairs"].groupby("outcome"):
        assert_allclose(pairs["p_holm"], multipletests(pairs["p"], method="holm")[1])


def test_an_outcome_that_few_have_is_not_quoted():
    fit = fitted(FRAME.assign(score=FRAME["score"].where(FRAME.index < 12)), outcomes="score")
    assert fit.outcomes["estimate"].isna().all()
    assert "under 5 have a value" in notes(fit.outcomes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": "age,region,born"}, "'born' follows from 'age'"),
        ({"covariates": "west,region"}, "'region' follows from 'west'"),
        ({"covariates": "same"}, "same for everybody"),
        ({"covariates": "blank"}, "No respondent has a value"),
        ({"covariates": "slip"}, "holds numbers, but also words, as in data row 1\\."),
        ({"covariates": "code"}, "600 categories"),
        ({"covariates": "agee"}, "Did you mean 'age'"),
        ({"outcomes": "code"}, "600 categories"),
        ({"outcomes": "same"}, "has one value"),
        ({"group": "same"}, "has 1 group"),
        ({"group": "region"}, "10 or more .* --covariates"),
        ({"group": "gaps"}, "missing in 3 rows"),
        ({"group": "school,region"}, "one column"),
        ({"group": "school", "errors": "opg"}, "simple random sample"),
        ({"errors": "jackknife"}, "The choices are: analytic"),
        ({"error_resamples": 100}, "needs --errors bootstrap"),
        ({"errors": "bootstrap", "error_resamples": 3}, "from 20"),
        ({"covariate_method": "bch"}, "needs --covariates"),
        ({"covariates": "age", "reference_class": 4}, "from 1 to 3"),
    ],
)
def test_what_cannot_be_analysed_is_refused_before_fitting(options, message):
    frame = FRAME.assign(
        born=2020 - FRAME["age"],
        west=FRAME["region"] == "west",
        same=1,
        blank=np.nan,
        slip=["old", *(FRAME.index[1:] % 4)],
        code=[f"p{row}" for row in FRAME.index],
        gaps=FRAME["school"].mask(FRAME.index < 3),
    )
    with pytest.raises(partita.InputError, match=message):
        fitted(frame, **options)


def test_a_reference_class_that_the_chosen_fit_lacks_gives_way_to_the_first():
    data, _ = partita.simulate(n=300, k=2, separation=0.8)
    data["age"] = np.random.default_rng(0).normal(size=300)
    study = partita.select_classes(
        data, k="2-4", bootstrap=0, covariates="age", reference_class=4, no_store=True
    )
    assert set(study.recommended.odds_ratios["against"]) == {1}
    assert "no class 4" in study.reasons[-1]
