"""Values from poLCA and StepMix."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from partita.core.classes.estimation.stored import restore_fit
from partita.core.classes.inference.third_step import Assignment, errors_of
from tests.inferring import fitted


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "reference" / "mixtures.json").read_text())


def by_class(fit, column):
    return fit.odds_ratios[column].unstack("term").to_numpy()


@pytest.mark.parametrize("number", range(3))
def test_one_step_regression(shared, reference, number):
    case = reference["latent_class_regression"]["cases"][number]
    frame = pd.read_csv(shared / "data" / case["file"])
    if case["missing"] == "dropped":
        frame = frame.dropna(subset=case["items"])
    options = {"columns": case["items"], "k": case["K"], "covariates": case["covariates"]}
    fit = fitted(frame, **options, covariate_method="one-step", errors="opg")
    assert fit.data.n == case["n"]
    for metric in ("loglik", "n_params", "bic", "aic"):
        assert fit.metrics[metric] == pytest.approx(case[metric], abs=1e-4)
    assert_allclose(fit.classes["share"], case["shares"], atol=1e-4)
    assert_allclose(by_class(fit, "coefficient"), case["coef"], atol=1e-3)
    assert_allclose(by_class(fit, "se"), case["coef_se_opg"], rtol=2e-3)
    if "coef_se_hessian" in case:
        fit = fitted(frame, **options, covariate_method="one-step")
        assert_allclose(by_class(fit, "se"), case["coef_se_hessian"], atol=2e-4)
        for item, probabilities in case["item_probs"].items():
            assert_allclose(fit.profiles.loc[item].T, probabilities, atol=2e-4)


@pytest.mark.parametrize(("errors", "suffix"), [("analytic", "hessian"), ("opg", "opg")])
def test_standard_errors_of_shares_and_items(shared, reference, errors, suffix):
    case = reference["item_standard_errors"]
    fit = fitted(shared / "data" / "values.csv", columns=list("ABCD"), k=2, errors=errors)
    found = fit.standard_errors.sort_index()
    assert_allclose(found.loc[""]["estimate"], case["shares"], atol=1e-4)
    assert_allclose(found.loc[""]["se"], case[f"shares_se_{suffix}"], atol=1e-4)
    for item, expected in case[f"item_probs_se_{suffix}"].items():
        assert_allclose(found.loc[item]["se"].unstack("answer"), expected, atol=1e-4)
        estimates = found.loc[item]["estimate"].unstack("answer")
        assert_allclose(estimates, case["item_probs"][item], atol=1e-4)


@pytest.mark.parametrize("method", ["uncorrected", "BCH", "ML"])
def test_three_steps(shared, reference, method):
    case = reference["three_step"]
    frame = pd.read_csv(shared / "data" / case["file"])
    frame = frame.dropna(subset=[*case["items"], "AGE", "PARTY"])
    methods = {"covariate_method": method, "outcome_method": method}
    fit = fitted(frame, columns=case["items"], covariates="PARTY", outcomes="AGE", **methods)
    assert fit.metrics["loglik"] == pytest.approx(case["step1_loglik"], abs=1e-4)
    restored = restore_fit(fit.run, fit.data, fit.registry)
    errors = errors_of(Assignment(restored, fit.data.weights).joint)
    assert_allclose(errors, case["classification_matrix"], atol=2e-5)
    assert_allclose(
        by_class(fit, "coefficient"), case["covariate_PARTY"][method]["coef"], atol=2e-4
    )
    assert_allclose(fit.outcomes["estimate"], case["distal_AGE"][method]["means"], atol=5e-4)
    assert_allclose(
        np.square(fit.outcomes["sd"]), case["distal_AGE"][method]["variances"], atol=0.01
    )
