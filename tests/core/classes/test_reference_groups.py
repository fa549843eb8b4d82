"""Values from glca, and errors that were recomputed from the definition."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import partita


def fitted(shared, name, **options):
    cases = json.loads((shared / "reference" / "models.json").read_text())["cases"]
    (case,) = (case for case in cases if case["name"] == f"mg_gss08_{name}")
    file, items = shared / "data" / case["file"], case["columns"]["items"]
    return case, partita.select_classes(
        file, columns=items, by="DEGREE", k=3, bootstrap=0, **options
    )


@pytest.mark.parametrize(
    ("name", "model"), [("pooled", "pooled"), ("degree_equal", "full"), ("degree_free", "none")]
)
def test_the_default_ladder_reaches_each_maximum(shared, name, model):
    case, study = fitted(shared, name)
    found = [study.recommended.findings["invariance"].set_index("model").loc[model]]
    found += [run.metrics for run in study.experiment.runs if run.params["invariance"] == model]
    for each in found:
        assert each["loglik"] == pytest.approx(case["loglik"], abs=1e-3)
        assert each["n_params"] == case["n_params"]


def test_shares_by_group(shared):
    case, study = fitted(shared, "degree_equal", invariance="full")
    ours = study.recommended.findings["group_shares"].pivot(columns="class", index="group")
    theirs = np.array(case["estimates"]["shares_by_group"])[:, [1, 2, 0]]
    assert_allclose(ours["estimate"].loc[case["estimates"]["groups"]], theirs, atol=1e-4)


def test_shared_slopes_and_their_errors(shared):
    options = {"covariates": "SEX", "covariate_method": "one-step", "reference_class": 2}
    case, study = fitted(shared, "degree_equal_cov", **options)
    fit, check = study.recommended, case["se_check"]
    assert fit.metrics["loglik"] == pytest.approx(case["loglik"], abs=1e-3)
    assert fit.metrics["n_params"] == case["n_params"]
    slopes = fit.findings["odds_ratios"].query("term == 'SEX: MALE'")[::-1]
    assert_allclose(slopes["coefficient"], check["estimate"], atol=1e-3)
    assert_allclose(slopes["se"], check["own_observed_information_se"], atol=1e-3)
