"""Every family with every structure, through every follow-up."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import partita
from tests.latent_models import panel, plugin_files

FAMILIES = {
    "categorical": {"columns": "c*"},
    "compared": {"columns": "x*"},
    "diagonal": {"columns": "x*", "set": {"covariance": "diagonal"}},
    "proportional": {"columns": "x*", "set": {"variances": "proportional"}},
    "common": {"columns": "x*", "set": {"covariance": "common"}},
    "full": {"columns": "x*", "set": {"covariance": "full"}},
    "poisson": {"columns": "n*", "model": "poisson"},
    "mixed": {"columns": "c0,c1,x0,n0", "set": {"variances": "equal", "prior": 1}},
    "adjacent": {"columns": "o*", "model": "ordinal"},
    "cumulative": {"columns": "o0,o1,c0,x0", "model": "ordinal", "set": {"link": "cumulative"}},
    "dependent": {"columns": "c*,o0", "dependent": "c0+c1"},
    "a plugin's": {"columns": "c*", "model": "binomial"},
}
STRUCTURES = {
    "shares": {},
    "logit": {"covariate_method": "one-step"},
    "groups": {"by": "side", "invariance": "full"},
    "free": {"by": "side", "free": None, "covariate_method": "one-step"},
    "separate": {"by": "side", "invariance": "none", "covariates": []},
    "chain": {"structure": "chain", "group": "visitor"},
    "nested": {"structure": "nested", "group": "home"},
    "multilevel": {"group": "home", "group_classes": 2, "covariate_method": "one-step"},
}
FREE = {
    "x*": "x0",
    "n*": "n0",
    "o*": "o0",
    "c0,c1,x0,n0": "x0,c0",
    "o0,o1,c0,x0": "o1",
    "c*,o0": "c0,c1",
}
"""By the family's columns."""


@pytest.fixture(params=FAMILIES)
def family(request):
    return FAMILIES[request.param]


@pytest.fixture(params=STRUCTURES)
def fit(request, family):
    panel().to_csv("panel.csv", index=False)
    options = {"k": 2, "starts": 2, "tol": 1e-4, "bootstrap": 0, "covariates": ["age"], "jobs": 1}
    options |= {"plugin": plugin_files(), **family, **STRUCTURES[request.param]}
    if "free" in options:
        options["free"] = FREE.get(family["columns"], "c2")
        if family in (
            FAMILIES["full"],
            FAMILIES["common"],
        ):  # correlated columns are freed together
            options |= {"columns": "x*,c0,c1", "free": "x0,x1"}

    def fit(**further):
        study = partita.select_classes("panel.csv", **options | further)
        assert not study.experiment.failures
        return study[2]

    return fit


def test_every_follow_up_finds_the_planted_classes(fit):
    found = fit(
        bootstrap=2,
        blrt=2,
        vlmr=True,
        check_samples=2,
        outcomes=["mark"],
        errors="robust",
        index="cv_loglik",
    )
    metrics = found.metrics
    assert metrics["stability_ari"] > 0.75
    assert metrics["blrt_p"] == 1 / (1 + metrics["blrt_samples"])
    assert metrics.get("n_checks") == (None if metrics.get("bvr") is None else 2)
    assert metrics["vlmr"] == pytest.approx(metrics["blrt"])
    assert metrics["vlmr"] > metrics["vlmr_mean"]
    assert 0 < metrics["loglik"] - metrics["cv_loglik"] < 3 * metrics["n_params"]
    if found.experiment.settings.get("covariates"):
        assert found.findings["covariate_tests"].set_index("covariate")["p"]["age"] < 0.05
        assert found.findings["adjusted_outcome_tests"]["p"][0] < 0.05
    if "by" in found.run.params:
        assert found.findings["group_shares"]["se"].between(0.03, 0.1).all()
    assert abs(found.outcomes["estimate"].diff().iloc[1]) == pytest.approx(1, abs=0.4)
    assert 0.02 < found.standard_errors["se"].iloc[0] < 0.1
    plugins = found.experiment.settings["plugin"]
    predicted = partita.predict(found.id, "panel.csv", plugin=plugins)
    assert_allclose(predicted.filter(regex="^probability"), found.posteriors, atol=1e-9)


@pytest.mark.parametrize(
    "fit", [s for s in STRUCTURES if s not in ("free", "separate")], indirect=True
)
def test_selection_drops_a_column_of_noise(fit, family):
    frame, first = panel(), family["columns"][0]
    frame[f"{first}9"] = np.random.default_rng(0).permutation(frame[f"{first}0"])
    frame.to_csv("panel.csv", index=False)
    found = fit(select_variables=True, columns=[family["columns"], f"{first}9"])
    gains = found.findings["selection"].set_index("item")["bic_gain"]
    assert list(gains.index[gains < 0]) == [f"{first}9"]
    assert found.metrics["n_selected"] == len(gains) - 1
