"""`partita trajectories`, from the file to the answer."""

import json
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

import partita

LONG = {"id": "id", "time": "time", "jobs": 1}
QUICK = {"k": 2, "degree": 1, "starts": 8, "bootstrap": 0, **LONG}
COMMAND = ["trajectories", "panel.csv", "--id", "id", "--time", "time"]


def panel(model="gaussian", k=2, n=150, effects=0.0):
    """With a covariate, an outcome and gaps."""
    rng = np.random.default_rng(k)
    classes, time = np.arange(n) % k, np.arange(6.0)
    linear = classes[:, None] * (1.5 + 0.5 * time) - 1.0
    linear += effects * rng.normal(0, [1, 0.25], (n, 2)) @ [np.ones(6), time - 2]
    values = {
        "gaussian": linear + rng.normal(0, 0.7, linear.shape),
        "poisson": rng.poisson(np.exp(linear)),
        "categorical": (rng.random(linear.shape) < expit(2 * linear)).astype(int),
    }[model]
    frame = pd.DataFrame(
        {"id": np.arange(n).repeat(6), "time": np.tile(time, n), "y": values.ravel()}
    )
    frame["age"] = (classes + rng.normal(size=n)).round(2).repeat(6)
    frame["mark"] = (classes + rng.normal(size=n)).round(2).repeat(6)
    return frame[(rng.random(len(frame)) > 0.1) | (frame["time"] == 0)]


@pytest.mark.parametrize("method", ["ml", "one-step"])
@pytest.mark.parametrize(
    ("model", "random"), [("gaussian", "slope"), ("poisson", "none"), ("categorical", "none")]
)
def test_every_follow_up_finds_the_planted_classes(model, random, method):
    data = panel(model)
    options = {"model": model, "random": random, "covariates": "age", "covariate_method": method}
    options |= {"bootstrap": 2, "blrt": 2, "outcomes": "mark", "index": "cv_loglik", "tol": 1e-4}
    study = partita.select_trajectories(data, **QUICK | options)
    fit, metrics = study.recommended, study.recommended.metrics
    assert not study.experiment.failures
    assert study.evidence == "classes"
    assert adjusted_rand_score(fit.labels.index.astype(int) % 2, fit.labels) > 0.9
    assert metrics["stability_ari"] > 0.9
    assert metrics["blrt_p"] == 1 / (1 + metrics["blrt_samples"])
    assert 0 < metrics["loglik"] - metrics["cv_loglik"] < 3 * metrics["n_params"]
    assert metrics["bic"] == pytest.approx(
        metrics["n_params"] * np.log(150) - 2 * metrics["loglik"]
    )
    assert fit.findings["covariate_tests"]["p"][0] < 0.05
    assert abs(fit.outcomes["estimate"].diff().iloc[1]) == pytest.approx(1, abs=0.4)
    assert (fit.bands["low"] < fit.bands["high"]).mean() > 0.9
    predicted = partita.predict(fit.id, data[data["id"] < 20])
    assert_allclose(predicted.filter(like="probability"), fit.posteriors[:20], atol=1e-9)


@pytest.mark.parametrize("model", ["gaussian", "poisson", "categorical"])
def test_one_population_is_a_continuum_even_without_random_effects(model):
    options = {"model": model, "random": "none", "k": "1-3"}
    study = partita.select_trajectories(panel(model, 1, 300, effects=1), **QUICK | options)
    assert study.table["k"][study.table["bic"].idxmin()] > 1
    assert study.evidence == "continuum"


@pytest.mark.parametrize("kind", ["random curvature", "serial correlation"])
def test_other_normal_variation_is_no_evidence_of_classes(kind):
    rng, time = np.random.default_rng(0), np.linspace(-1, 1, 8)
    values = rng.normal(size=(300, 8))
    if kind == "random curvature":
        values = values / 3 + rng.normal(0, [1, 1, 2], (300, 3)) @ np.vander(time, 3, True).T
    else:
        values = values.cumsum(axis=1)
    data = pd.DataFrame(
        {"id": np.arange(2400) // 8, "time": np.tile(time, 300), "y": values.ravel()}
    )
    study = partita.select_trajectories(data, **QUICK | {"k": 4, "degree": 2, "random": "slope"})
    bic = study.rivals.groupby("model")["bic"].min()
    assert bic["classes"] < bic["one curve with random slopes"]
    assert (study.evidence, bic.idxmin()) == ("continuum", f"one curve with {kind}")


@pytest.mark.parametrize("coarse", [lambda y: (y + 2).round().clip(1, 5), lambda y: y.clip(-1)])
@pytest.mark.parametrize(("k", "evidence"), [(1, "continuum"), (2, "classes")])
def test_ratings_and_floors_are_no_evidence_of_classes(coarse, k, evidence):
    data = panel(k=k, n=200, effects=1 if k == 1 else 0.2)
    study = partita.select_trajectories(data.assign(y=coarse(data["y"])), **QUICK, random="slope")
    assert study.rivals["as_ordered"].all()
    assert study.evidence == evidence


def test_skew_is_no_evidence_of_classes():
    data = panel(k=1, n=300, effects=1).assign(y=lambda frame: np.exp(frame["y"] / 2))
    study = partita.select_trajectories(data, **QUICK | {"k": "1-2", "random": "slope"})
    assert study.recommended.k == 2
    assert study.evidence == "continuum"


@pytest.mark.parametrize(("k", "evidence"), [(1, "continuum"), (3, "classes")])
def test_the_default_finds_the_simulated_model(k, evidence):
    data, truth = partita.simulate("trajectories", n=200, k=k, waves=4, missing=0.05)
    study = partita.select_trajectories(data, **LONG)
    fit = study.recommended
    assert (study.evidence, fit.k, fit.run.params["random"]) == (evidence, k, "slope")
    assert adjusted_rand_score(truth, fit.labels) > 0.95


def test_hopeless_models_are_dropped_and_the_best_is_kept():
    data, options = panel(k=1, effects=1), {"degree": 1, "starts": 8, "bootstrap": 0, **LONG}
    staged, whole = (
        partita.select_trajectories(data, k=k, **options).table for k in (None, "1-10")
    )
    assert staged["bic"].min() == whole["bic"].min()
    plain, all_plain = (each[each["random"] == "none"].set_index("k") for each in (staged, whole))
    assert plain.index.max() < all_plain["bic"].idxmin() + 2


def test_errors_of_one_line_are_those_of_least_squares():
    data = panel(k=1).assign(time=lambda frame: frame["time"] + 2019)
    fit = partita.select_trajectories(data, **QUICK | {"k": 1, "random": "none"}).recommended
    design = np.column_stack([np.ones(len(data)), data["time"]])
    line, squares = np.linalg.lstsq(design, data["y"])[:2]
    covariance = np.linalg.inv(design.T @ design) * squares / len(data)
    found = fit.standard_errors.loc["curve"]
    assert_allclose(found["estimate"], line, rtol=1e-6)
    assert_allclose(found["se"], np.sqrt(covariance.diagonal()), rtol=1e-4)
    first = fit.bands.iloc[0]
    error = np.sqrt([1, 2019] @ covariance @ [1, 2019])
    assert first["high"] - first["estimate"] == pytest.approx(1.96 * error, rel=1e-3)


def test_bootstrap_errors_are_near_the_analytic():
    options = QUICK | {"random": "intercept"}
    analytic, resampled = (
        partita.select_trajectories(
            panel(effects=0.5), **options, **how
        ).recommended.standard_errors
        for how in ({"errors": "robust"}, {"errors": "bootstrap", "error_resamples": 60})
    )
    assert_allclose(resampled["se"], analytic["se"], rtol=0.35)


def test_long_wide_dated_and_estimator_agree():
    data, options = panel(), QUICK | {"random": "intercept"}
    long = partita.select_trajectories(data.sample(frac=1, random_state=0), **options).recommended
    wide = data.pivot(index="id", columns="time", values="y").rename(columns="y_{:.0f}".format)
    stacked = partita.select_trajectories(
        wide.reset_index(drop=True), **options | {"id": None, "time": None, "wave": "y_#"}
    ).recommended
    days = pd.Timestamp("2021-03-01") + pd.to_timedelta(30 * data["time"], "D")
    dated = partita.select_trajectories(data.assign(time=days), **options).recommended
    model = clone(partita.LatentTrajectories(random="intercept", errors="analytic")).fit(wide)
    for loglik in (stacked.metrics["loglik"], dated.metrics["loglik"], model.loglik_):
        assert loglik == pytest.approx(long.metrics["loglik"], abs=1e-6)
    assert_allclose(model.coefficients_, long.coefficients, atol=1e-4)
    assert_allclose(
        pickle.loads(pickle.dumps(model)).transform(wide), stacked.posteriors, atol=1e-4
    )
    assert_allclose(model.bands_, long.bands, atol=1e-4)
    timed = wide.assign(**{f"t{at}": 2 * at for at in range(6)})
    again = partita.LatentTrajectories(random="intercept", times=list(timed)[6:]).fit(timed)
    assert_allclose(2 * again.coefficients_.iloc[1], model.coefficients_.iloc[1], atol=1e-4)


def test_the_command_exports_people_and_keeps_their_lines_off_the_page(cli, cli_json):
    data = panel()
    data.loc[data["id"] == 3, "y"] = np.nan
    data.to_csv("panel.csv", index=False)
    words = ["--k", "1-2", "--degree", 1, "--random", "none", "--bootstrap", 0]
    files = ["--export", "out.csv", "--report", "page.html", "--plots", "plots"]
    answer = cli_json(*COMMAND, *words, *files)
    assert (answer["evidence"], answer["n"]) == ("classes", 149)
    exported = pd.read_csv("out.csv")
    assert exported["id"].tolist() == list(range(150))
    assert exported.index[exported["class"].isna()].tolist() == [3]
    page = Path("page.html").read_text(encoding="utf-8")
    assert "Nagin, D. S." in page
    assert "partita trajectories panel.csv --id id" in page
    assert "own lines" not in page
    assert Path("plots/people.png").exists()
    cli("name", 2, "Low", "Rising")
    assert "Rising" in cli("show", 2).output
    cli("rerun", 2)


def test_a_sweep_varies_the_degree():
    panel().to_csv("panel.csv", index=False)
    options = QUICK | {"degree": [1, 2], "random": "none"}
    swept = partita.sweep(data="panel.csv", analysis="trajectories", **options)
    assert sorted(swept.table["degree"]) == [1, 2]


def test_a_class_of_one_is_not_stored_yet_predicts():
    data = panel(k=1, n=40)
    data.loc[data["id"] == 7, "y"] += 30
    data.to_csv("panel.csv", index=False)
    fit = partita.select_trajectories("panel.csv", **QUICK, random="none").recommended
    assert fit.coefficients[2].isna().all()
    assert fit.curves[2].isna().all()
    assert {row["class"] for row in fit.run.outcome.artifacts["of_parameters"]["bands"]} == {1}
    new = pd.DataFrame({"id": [1, 2], "time": 0.5, "y": [-1, 29]})
    assert partita.predict(fit.id, new)["class"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("change", "words", "message"),
    [
        (lambda d: d[d["time"] < 3], ["--degree", 3], "needs 4 different times.*--degree 2"),
        (lambda d: d[d["time"] < 2], ["--random", "slope"], "with 3 visits.*--random intercept"),
        (lambda d: d, ["--degree", 0, "--random", "slope"], "needs a curve with a slope"),
        (lambda d: d.assign(z=d["y"] ** 2), [], "follows one column.*--columns y"),
        (lambda d: d.assign(z=d["y"] ** 2), ["--covariates", "z"], "'z' changes over time"),
        (lambda d: d, ["--model", "poisson"], "whole numbers from 0, but 'y'"),
        (lambda d: d, ["--model", "categorical"], "needs two answers, but 'y'"),
        (lambda d: d.assign(y=d["y"] > 0), ["--random", "slope"], "only for measurements"),
        (lambda d: d, ["--set", "degree=2"], "with --degree"),
        (lambda d: pd.concat([d, d[:1]]), [], "the same 'id' and 'time'"),
        (lambda d: d[d["time"] == 0], ["--columns", "y"], "one wave only"),
        (lambda d: d.assign(id=d["id"] % 2, time=range(len(d))).pipe(_thrice), [], "The limits"),
    ],
)
def test_bad_input_gets_cause_and_fix(cli, change, words, message):
    change(panel()[["id", "time", "y"]]).to_csv("panel.csv", index=False)
    said = " ".join(cli(*COMMAND, *words, status=2).output.split())
    assert re.search(message, said), said


def _thrice(data):
    return pd.concat([data.assign(time=data["time"] + 10_000 * at) for at in range(3)])


def test_reference_cases(shared):
    cases = json.loads((shared / "reference/models.json").read_text())["cases"]
    for case in (each for each in cases if "growth" in each["kind"]):
        options = {"k": case["k"], "degree": case["degree"], "columns": case["columns"]["outcome"]}
        options["random"] = "slope" if case["kind"] == "growth_mixture" else "none"
        options["model"] = "poisson" if case["family"] == "poisson" else None
        if case.get("variance") == "by class":
            options["set"] = {"variances": "free"}
        if covariates := case["columns"].get("covariates"):
            options |= {"covariates": covariates, "covariate_method": "one-step"}
        study = partita.select_trajectories(
            shared / "data" / case["file"], **LONG, **options, bootstrap=0, no_store=True
        )
        fit, theirs = study.recommended, case["estimates"]
        assert fit.metrics["loglik"] > case["loglik"] - 0.02
        assert (fit.metrics["n_params"], study.data.n) == (case["n_params"], case["n"])
        # With the covariate, the peer's errors of the curves are not those of the likelihood.
        if "poly_coef_se" in theirs and not covariates:
            ours = (
                fit.standard_errors.loc["curve"].reset_index().sort_values("class", kind="stable")
            )
            estimates, errors = (
                ours[name].to_numpy().reshape(fit.k, -1) for name in ("estimate", "se")
            )
            order = np.argsort(theirs["mean_posterior"])[::-1]
            assert_allclose(estimates, np.array(theirs["poly_coef"])[order], atol=0.02)
            assert_allclose(errors, np.array(theirs["poly_coef_se"])[order], rtol=0.02)
        if covariates:
            errors = case["check"]["membership_coef_se_observed_information"]
            assert_allclose(fit.odds_ratios["se"], errors, rtol=0.02)


def test_what_may_be_counts_is_not_taken_for_measurements(cli):
    data = panel("poisson")[["id", "time", "y"]]
    data.to_csv("panel.csv", index=False)
    said = " ".join(cli(*COMMAND, status=2).output.split())
    assert re.search("'y' holds whole numbers.*--model poisson.*--model gaussian", said)
    for rated_or_measured in data["y"].clip(upper=10), data["y"] + 0.5, data["y"].max() - data["y"]:
        study = partita.select_trajectories(
            data.assign(y=rated_or_measured), **QUICK | {"k": 1}, random="none", no_store=True
        )
        assert study.recommended.run.params["model"] == "gaussian_growth"
