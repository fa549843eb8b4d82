"""The fits of mclust and VarSelLCM."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import partita
from partita.plugins.mixtures.numeric import Gaussian
from tests.mixing import fitted, partition, reference


@pytest.mark.parametrize("at", range(4))
def test_gaussian_cases(shared, at):
    case = reference(shared, "gaussian")["cases"][at]
    frame = pd.read_csv(shared / "data" / case["file"])[case["items"]]
    model = Gaussian(covariance="full" if case["covariance"] == "full" else "diagonal")
    table = partita.select_classes(frame, k=1, no_store=True).data
    for seed in range(3):
        fit = fitted(table, model, case["K"], seed=seed)
        assert fit.loglik == pytest.approx(case["loglik"], abs=1e-5)
    assert fit.n_params == case["n_params"]
    assert_allclose(fit.shares, case["shares"], atol=1e-4)
    for name, values in fit.parameters.items():
        assert_allclose(values, case[name], rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("at", range(2))
def test_mixed_cases(shared, at):
    case = reference(shared, "mixed")[at]
    kinds = {"gaussian": "continuous", "poisson": "count", "categorical": "nominal"}
    types = {name: kind for family, kind in kinds.items() for name in case[family]}
    options = {"k": 2, "type": types, "truth": "Class", "bootstrap": 0, "no_store": True}
    options["set"] = {"covariance": "diagonal"}
    fit = partita.select_classes(shared / "data" / case["file"], **options)[2]
    for name in ("loglik", "n_params", "bic", "aic"):
        assert fit.metrics[name] == pytest.approx(case[name], abs=1e-4)
    assert_array_equal(fit.labels - 1, partition(case))
    assert fit.metrics["icl_exact"] == pytest.approx(case["icl"], abs=1e-5)
    assert dict(fit.discriminative_power) == pytest.approx(case["discriminative_power"], abs=1e-5)
    if "ari_with_Class" in case:
        assert fit.metrics["truth_ari"] == pytest.approx(case["ari_with_Class"], abs=1e-6)
        for name, means in (case["gaussian_means"] | case["poisson_means"]).items():
            assert_allclose(fit.profiles.loc[name, "mean"], np.array(means), rtol=1e-4)
