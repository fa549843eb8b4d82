"""`partita classes --group-classes`, as a user meets it."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import partita
from partita.report.classes.multilevel_reasons import headline

OPTIONS = {"columns": "item*", "group": "school", "check_samples": 0, "jobs": 1}


def schools(**design):
    design = {"n": 900, "groups": 30, "k": 2, "items": 6, "categories": 2} | design
    frame = partita.simulate("multilevel", separation=0.7, **design).data
    kind, rng = (frame["school"] - 1) % 2, np.random.default_rng(0)
    funds = np.arange(design["groups"] + 1) % 2 + rng.normal(size=design["groups"] + 1)
    return frame.assign(
        kind=kind,
        funds=funds[frame["school"]],
        age=rng.normal(size=len(frame)),
        school=[f"Academy{each}" for each in frame["school"]],
    )


def test_both_numbers_are_found_and_each_school_is_exported_but_not_stored():
    (frame := schools()).to_csv("schools.csv", index=False)
    study = partita.select_classes("schools.csv", group_classes="1-3", **OPTIONS)
    fit = study.recommended
    assert (fit.k, fit.run.params["group_classes"], study.evidence) == (2, 2, "classes")
    assert study[2].id == fit.id
    assert fit.metrics["group_ari"] > 0.9
    assert fit.metrics["group_margin"] > 0
    penalty = fit.metrics["n_params"] * np.log(30)
    assert fit.metrics["group_bic"] == pytest.approx(penalty - 2 * fit.metrics["loglik"])
    mixes = fit.findings["group_classes"].filter(like="class_")
    assert_allclose(np.sort(mixes), [[0.25, 0.75]] * 2, atol=0.06)
    fit.export("classes.csv")
    exported = pd.read_csv("classes.csv")
    assert abs(exported["group_class"].corr(frame["kind"])) > 0.9
    assert (exported.groupby(frame["school"])["group_probability_1"].nunique() == 1).all()
    assert_allclose(partita.predict(fit.id, "schools.csv"), exported, atol=1e-6)
    study.report("page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "Groups of school: 2 classes" in page
    assert "Sociological Methodology, 33" in page
    stored = [path for path in Path().rglob("*") if path.is_file() and path.suffix != ".csv"]
    assert len(stored) > 1
    assert not any(b"Academy" in path.read_bytes() for path in stored)


def test_schools_that_are_alike_are_one_class():
    study = partita.select_classes(schools(contrast=0), k=2, group_classes="1-3", **OPTIONS)
    assert study.recommended.run.params["group_classes"] == 1
    assert "do not differ enough" in " ".join(study.experiment.conclusion.reasons)


def test_schools_that_differ_by_degree_are_called_a_continuum():
    rng, school = np.random.default_rng(0), np.arange(60).repeat(40)
    keen = rng.random(len(school)) < expit(1.2 * rng.normal(size=60))[school]
    answers = (rng.random((len(school), 6)) < np.where(keen, 0.85, 0.15)[:, None]).astype(int)
    frame = pd.DataFrame(answers).add_prefix("item").assign(school=school)
    study = partita.select_classes(frame, k=2, group_classes="1-3", bootstrap=0, **OPTIONS)
    assert headline(study.recommended.run).endswith("as levels along a continuum")


def test_the_errors_of_both_levels_agree_with_those_of_resampled_schools():
    options = OPTIONS | {"k": 2, "group_classes": 2, "bootstrap": 0, "group_covariates": "funds"}
    options |= {"covariates": "age", "covariate_method": "one-step"}
    frame = schools(groups=80, n=1200)
    exact = partita.select_classes(frame, **options)[2].findings
    drawn = partita.select_classes(frame, errors="bootstrap", error_resamples=60, **options)[2]
    for name in ("mixes", "odds_ratios", "group_odds_ratios"):
        assert_allclose(drawn.findings[name]["se"], exact[name]["se"], rtol=0.4)
    assert exact["group_covariate_tests"]["p"][0] < 0.01


def test_the_estimator_classifies_new_schools_and_pupils_without_one():
    frame = schools().drop(columns=["age", "kind"])
    model = partita.LatentClasses(2, group="school", group_classes=2, group_covariates="funds")
    model = pickle.loads(pickle.dumps(model.fit(frame)))
    assert model.score_samples(frame).sum() == pytest.approx(model.loglik_)
    assert list(model.findings_["group_classes"]["group_class"]) == [0, 1]
    new = frame[:60].assign(school=["a"] * 30 + ["b"] * 28 + [None] * 2)
    found = model.predict_group_proba(new)
    assert_allclose(found[:30], model.predict_group_proba(frame)[:30])
    assert_allclose(found[-1:], model.predict_group_proba(new[-1:].assign(school="c")))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"group": None}, "Name the column of schools"),
        ({"group_classes": None, "group_covariates": "funds"}, "needs"),
        (
            {"group_covariates": "age"},
            "differs within a group of 'school', as in data rows 1 and 2",
        ),
        ({"group_classes": 16}, "at most 15"),
        ({"group_classes": 21}, "20"),
        ({"group": "kind"}, "has 2 groups"),
        ({"group": "age"}, "their own value"),
        ({"group": "school,kind"}, "one column"),
        ({"by": "kind"}, "not both"),
        ({"structure": "shares"}, "sets the structure"),
        ({"survey_weight": "weight"}, "no sampling weights"),
    ],
)
def test_bad_input_is_refused(options, words):
    frame = schools().assign(weight=np.linspace(0.5, 2, 900))
    with pytest.raises(partita.InputError, match=words):
        partita.select_classes(frame, **OPTIONS | {"group_classes": 2} | options)
