"""Covariates, outcomes and standard errors through each interface and the store."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import partita
from tests.inferring import ITEMS, fitted, sample

FRAME = sample(400).assign(age=lambda f: f["age"].mask(f.index % 50 == 0))
QUICK = ["classes", "data.csv", "--columns", "q0..q5", "--bootstrap", 5]
ONE_STEP = ["--k", 3, "--covariates", "age,region", "--covariate-method", "one-step"]


@pytest.fixture(autouse=True)
def _data():
    FRAME.assign(school=FRAME["school"].map("Secret{}".format)).to_csv("data.csv", index=False)


def recommended(document):
    return next(run for run in document["runs"] if run["id"] == document["recommended"])


def test_the_recommended_fit_gets_the_tables_and_the_store_keeps_them(cli, cli_json):
    asked = ["--k", "1-3", "--covariates", "age,region", "--outcomes", "score", "--group", "school"]
    asked += ["--errors", "bootstrap", "--error-resamples", 20]
    document = cli_json(*QUICK, *asked)
    run = recommended(document)
    assert [each["id"] for each in document["runs"] if "odds_ratios" in each] == [run["id"]]
    assert {"standard_errors", "covariate_tests", "outcomes", "outcome_tests"} <= run.keys()
    shown = " ".join(cli("show", run["id"]).stdout.split())
    for words in ("region: west", "Outcomes by class (three steps, BCH)", "12 groups of school"):
        assert words in shown
    assert partita.rerun(run["id"]).reproduced
    assert b"Secret" not in Path("partita.db").read_bytes()
    other = cli_json(*QUICK, *asked, "--jobs", 1, "--no-store")
    assert recommended(other)["odds_ratios"] == run["odds_ratios"]


def test_another_method_refits_nothing(cli_json):
    ml, bch = (
        recommended(cli_json(*QUICK, "--k", 3, "--covariates", "age", "--covariate-method", method))
        for method in ("ml", "bch")
    )
    assert ml["id"] == bch["id"]
    assert ml["odds_ratios"] != bch["odds_ratios"]
    assert cli_json("show", ml["id"])["odds_ratios"] == bch["odds_ratios"]


def test_one_step_fits_export_predict_and_rerun(cli, cli_json):
    document = cli_json(*QUICK, *ONE_STEP, "--export", "fitted.csv")
    run, exported = recommended(document), pd.read_csv("fitted.csv")
    assert document["n"] == 392
    assert (exported["class"].isna() == FRAME["age"].isna()).all()
    assert partita.rerun(run["id"]).reproduced
    predicted, known = partita.predict(run["id"], "data.csv"), FRAME["age"].notna()
    assert_allclose(
        predicted.filter(like="prob")[known], exported.filter(like="prob")[known], 0, 1e-6
    )
    assert predicted["class"].notna().all(), "without a covariate, the shares are the prior"

    twins = FRAME.iloc[[1, 1]].assign(age=[30.5, 31.5], region="west")
    odds = partita.predict(run["id"], twins).eval("probability_2 / probability_1")
    row = next(row for row in run["odds_ratios"] if row["term"] == "age" and row["class"] == 2)
    assert odds.iloc[1] / odds.iloc[0] == pytest.approx(row["odds_ratio"])
    with pytest.raises(partita.InputError, match="The model uses age and region"):
        partita.predict(run["id"], FRAME[ITEMS])


def test_one_class_has_nothing_to_compare(cli_json):
    document = cli_json(*QUICK, "--k", 1, "--covariates", "age", "--errors", "analytic")
    assert "were not analysed" in document["reasons"][-1]
    row = recommended(document)["standard_errors"][1]
    assert row["se"] == pytest.approx(np.sqrt(row["estimate"] * (1 - row["estimate"]) / 400))


def test_a_study_file_takes_the_same_options(cli_json):
    Path("study.toml").write_text(
        'data = "data.csv"\nanalysis = "classes"\ncolumns = "q0..q5"\nk = 3\nbootstrap = 0\n'
        'covariates = ["age", "region"]\ncovariate_method = "bch"\n'
    )
    rows = pd.DataFrame(recommended(cli_json("sweep", "study.toml"))["odds_ratios"])
    expected = fitted(FRAME, covariates="age,region", covariate_method="bch").odds_ratios
    assert_allclose(rows["odds_ratio"], expected["odds_ratio"])


@pytest.mark.parametrize("method", ["ml", "one-step"])
def test_the_estimator_agrees_with_the_function(method):
    options = {"covariates": ["age", "region"], "covariate_method": method}
    X, expected = FRAME[[*ITEMS, "age", "region"]], fitted(FRAME, **options)
    model = pickle.loads(pickle.dumps(partita.LatentClasses(3, **options).fit(X)))
    found = model.findings_["odds_ratios"]
    assert_allclose(found["se"], expected.odds_ratios["se"])
    assert set(found["class"]) == {1, 2}
    assert set(found["against"]) == {0}
    assert_allclose(model.predict_proba(X)[expected.posteriors.index], expected.posteriors)
    assert len(model.labels_) == len(X)


def test_a_table_that_was_not_asked_for_names_its_option():
    with pytest.raises(partita.InputError, match="outcomes="):
        _ = fitted(FRAME).outcomes
