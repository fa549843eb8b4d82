from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import partita
from partita.core.classes.selection.choice import Choice
from partita.core.experiment.run import Outcome, Run
from partita.report.classes.reasons import of_choice

BETTER = {"bic": "lower", "icl_exact": "higher", "asw": "higher"}


def run(k, bic, weakest=0.9, **metrics):
    usual = {"entropy": 0.9, "stability_ari": 0.9, "best_replicated": 9, "icl_exact": -bic}
    usual |= {"n_params": 10 * k, "smallest_share": 0.5 / k}
    own = Outcome(
        metrics={"bic": bic, **usual, **metrics},
        levels={"stability_jaccard": np.array([0.9] * (k - 1) + [weakest])},
    )
    blank = {"key": "", "analysis": "classes", "fingerprint": "", "spec": {}}
    return Run(id=k, params={"k": k}, status="done", own=own, **blank)


@pytest.mark.parametrize(
    ("third", "expected", "reason"),
    [
        ({}, 3, "k = 3 fits best by BIC"),
        ({"entropy": 0.599}, 2, "its classes overlap (entropy 0.599, under 0.6)"),
        ({"stability_ari": 0.69}, 2, "resamples give other classes"),
        ({"weakest": 0.5}, 2, "class 3 dissolves"),
        ({"degenerate": 1}, 4, "Left out as degenerate, k = 3"),
        ({"unidentified": 1}, 4, "Left out as unidentified, k = 3"),
        ({"unconverged": 1}, 4, "Left out as unconverged, k = 3"),
        ({"smallest_share": 0.002}, 3, "Class 3 has about 2 members"),
        ({"n_params": 1000}, 3, "1,000 parameters for 1,000 respondents"),
        ({"bic": 84}, 3, "The fit at k = 4 is about as good"),
        ({"best_replicated": 1}, 3, "Fewer than two random starts"),
        ({"stability_ari": 0.71, "stability_ari_sd": 0.1, "n_resamples": 100}, 3, "close call"),
    ],
)
def test_the_rule(third, expected, reason):
    runs = [run(1, 100), run(2, 90), run(3, **{"bic": 80} | third), run(4, 85)]
    assert Choice(runs, BETTER).chosen.id == expected
    assert reason in said(runs)


def said(runs):
    table = SimpleNamespace(n=1000, columns=())
    return " ".join(of_choice(Choice(runs, BETTER), table, is_exhausted=False))


@pytest.mark.parametrize("other_fault", [{"weakest": 0.5}, {"entropy": 0.5}])
def test_a_call_is_not_close_if_the_classes_fail_anyway(other_fault):
    near = {"stability_ari": 0.71, "stability_ari_sd": 0.1, "n_resamples": 100}
    assert "close call" not in said([run(2, 90), run(3, 80, **near, **other_fault)])


def study_of(data, **options):
    return partita.select_classes(data, no_store=True, **{"bootstrap": 0} | options)


def test_two_respondents_are_not_two_classes():
    study = study_of(pd.DataFrame({"a": [1, 2], "b": [2, 1], "c": [1, 2]}))
    assert study.recommended.k == 1
    assert "under 5 respondents for each class" in " ".join(study.reasons)


@pytest.mark.parametrize(("items", "reason"), [(2, "two classes"), (4, "more than 2 classes")])
def test_the_reasons_say_where_the_items_set_the_limit(items, reason):
    rng = np.random.default_rng(0)
    answers = rng.random((400, items)) < rng.choice([0.1, 0.9], (400, 1))
    assert f"cannot identify {reason}" in " ".join(study_of(answers.astype(int)).reasons)


def test_unequal_sampling_weights_draw_no_classes_out_of_noise():
    rng = np.random.default_rng(0)
    weights = np.exp(rng.normal(0, 1.5, 600))
    data = pd.DataFrame(rng.integers(1, 4, (600, 8))).add_prefix("q").assign(w=weights)
    study = study_of(data, survey_weight="w", k="1-3", starts=8)
    table, size = study.table, weights.sum() ** 2 / (weights**2).sum()
    expected = -2 * table.loglik * size / 600 + table.n_params * np.log(size)
    assert table.bic_design.to_numpy() == pytest.approx(expected.to_numpy())
    assert table.k[table.bic.idxmin()] > 1
    assert study.recommended.k == 1


@pytest.mark.parametrize(("rows", "value", "cause"), [(1, 1e6 + 0.5, "far"), (90, 5.0, "equal")])
def test_the_column_that_makes_classes_collapse_is_named(rows, value, cause):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])
    data.loc[: rows - 1, "b"] = value
    last = study_of(data, k="1-2", starts=16, keep="codes").reasons[-1]
    assert cause in last
    assert "in b," in last


def test_where_no_partition_holds_the_answer_is_one_class():
    runs = [run(1, 100), run(2, 90, entropy=0.3), run(3, 80, stability_ari=0.2)]
    assert Choice(runs, BETTER).chosen.id == 1


def test_where_no_fit_is_sound_nothing_is_recommended():
    assert Choice([run(3, 80, unidentified=1)], BETTER).chosen is None


def test_the_shortlist_holds_each_criterions_choice():
    runs = [run(1, 100), run(2, 90, asw=0.5), run(3, 85, icl_exact=0), run(4, 80), run(5, 95)]
    assert {each.id for each in Choice(runs, BETTER).shortlist()} == {2, 3, 4}


@pytest.mark.parametrize(("k", "separation", "expected"), [(2, 0.7, 2), (4, 0.7, 4), (3, 0, 1)])
def test_planted_classes_are_recommended_and_noise_is_not(k, separation, expected):
    data, _ = partita.simulate(n=500, k=k, separation=separation, missing=0.05)
    study = partita.select_classes(data, k="1-6", bootstrap=30, no_store=True)
    assert study.recommended.k == expected


@pytest.mark.parametrize("are_measured", [False, True])
def test_a_full_covariance_is_advised_only_for_measurements(are_measured):
    data, _ = partita.simulate(n=400, k=2, items=10, separation=0.8)
    twin = np.random.default_rng(0).normal(size=(400, 1)) + np.random.default_rng(1).normal(
        scale=0.2, size=(400, 2)
    )
    data[["a", "b"]] = twin if are_measured else (twin > 0).astype(int)
    note = " ".join(study_of(data, k=2, check_samples=19).reasons)
    assert "a with b" in note
    assert ("covariance=full" in note) == are_measured


@pytest.mark.parametrize(("k", "tried"), [(None, 6), ("1-8", 8)])
def test_only_the_default_range_ends_two_past_the_best(k, tried):
    data, _ = partita.simulate(n=500, k=4, separation=0.7)
    assert list(study_of(data, k=k, starts=8).table.k) == [*range(1, tried + 1)]
