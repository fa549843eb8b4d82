from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import partita
from partita.core.classes.selection.choice import LEAST_ARI, Asked, Choice
from partita.core.experiment.run import Outcome, Run
from partita.report.classes.reasons import of_choice

BETTER = {"bic": "lower", "icl_exact": "higher", "asw": "higher"}


def run(k, bic, weakest=0.9, shares=None, **metrics):
    usual = {"entropy": 0.9, "stability_ari": 0.9, "best_replicated": 9, "icl_exact": -bic}
    usual |= {"n_params": 10 * k, "smallest_share": 0.5 / k}
    own = Outcome(
        metrics={"bic": bic, **usual, **metrics},
        artifacts={"n": 1000},
        levels={
            "stability_jaccard": np.array([0.9] * (k - 1) + [weakest]),
            "share": np.array(shares or [1 / k] * k),
        },
    )
    blank = {"key": "", "analysis": "classes", "fingerprint": "", "spec": {}}
    return Run(id=k, params={"k": k}, status="done", own=own, **blank)


@pytest.mark.parametrize(
    ("third", "expected", "reason"),
    [
        ({}, 3, "k = 3 fits best by BIC"),
        ({"entropy": 0.599}, 3, "Its classes overlap (entropy 0.599) but come back"),
        ({"entropy": 0.599}, 3, "close call: k = 2"),
        ({"entropy": 0.5}, 2, f"charged {2 * 1000 * np.log(3) * 0.1:.1f}"),
        ({"entropy": 0.5, "entropy_complete": 0.7}, 3, "rule (entropy without gaps 0.70)"),
        ({"stability_ari": LEAST_ARI - 0.0003}, 2, f"(ARI {LEAST_ARI - 0.0003:.4f}, under"),
        ({"weakest": 0.5}, 2, "class 3 dissolves"),
        ({"degenerate": 1}, 4, "Left out as degenerate, k = 3"),
        ({"unidentified": 1}, 4, "Left out as unidentified, k = 3"),
        ({"unconverged": 1}, 4, "Left out as unconverged, k = 3"),
        ({"shares": [0.9, 0.098, 0.002]}, 3, "Class 3 has about 2 members"),
        ({"shares": [0.996, 0.003, 0.001]}, 3, "Classes 2 and 3 have about 4 members in all"),
        ({"n_params": 1000}, 3, "1,000 parameters for 1,000 respondents"),
        ({"bic": 84}, 3, "close call: k = 4 is about as good"),
        ({"best_replicated": 1}, 3, "Fewer than two random starts"),
        ({"stability_settled": 0, "n_resamples": 160}, 3, "close call: after 160"),
        ({"stability_settled": 0, "n_resamples": 160, "weakest": 0.59}, 2, "close call: after 160"),
    ],
)
def test_the_rule(third, expected, reason):
    runs = [run(1, 100), run(2, 90), run(3, **{"bic": 80} | third), run(4, 85)]
    assert Choice(runs, BETTER).chosen.id == expected
    assert reason in said(runs)


def said(runs):
    table = SimpleNamespace(n=1000, respondents=1000, columns=())
    return " ".join(of_choice(Choice(runs, BETTER), table, is_exhausted=False))


def test_a_call_is_not_close_if_the_classes_lose_anyway():
    near = {"stability_settled": 0, "n_resamples": 100, "entropy": 0.5}
    assert "close call" not in said([run(2, 90), run(3, 80, **near)])


@given(st.floats(0.45, 0.65), st.floats(0, 700))
def test_a_hair_of_entropy_changes_k_only_in_a_close_call(entropy, gain):
    below, above = (
        Choice([run(2, 1000), run(3, 1000 - gain, entropy=entropy + step)], BETTER)
        for step in (0, 0.005)
    )
    assert below.chosen.id == above.chosen.id or (below.is_close_call and above.is_close_call)


def test_a_worse_fit_with_more_classes_never_wins_by_its_entropy():
    runs = [run(1, 1000), run(2, 500, entropy=0.5), run(3, 510)]
    assert Choice(runs, BETTER).chosen.id == 2


def test_a_chosen_k_leaves_the_rules_answer_beside_it():
    choice = Choice([run(2, 90), run(3, 80), run(4, 85)], BETTER, Asked(k=4))
    assert (choice.chosen.id, choice.advised.id) == (4, 3)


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
    last = study_of(data, k="1-2", starts=16, keep="codes", set={"variances": "free"}).reasons[-1]
    assert cause in last
    assert "in b," in last


def test_where_no_partition_holds_the_answer_is_one_class():
    runs = [run(1, 100), run(2, 90, entropy=0.3), run(3, 80, stability_ari=0.2)]
    assert Choice(runs, BETTER).chosen.id == 1


def test_where_no_fit_is_sound_nothing_is_recommended():
    assert Choice([run(3, 80, unidentified=1)], BETTER).chosen is None


def test_the_shortlist_holds_each_criterions_choice():
    runs = [run(1, 100), run(2, 90, asw=0.5), run(3, 85, icl_exact=0), run(4, 80), run(5, 95)]
    assert {each.id for each in Choice(runs, BETTER).shortlist(with_criteria=True)} == {2, 3, 4}
    assert [each.id for each in Choice(runs, BETTER).shortlist(with_criteria=False)] == [4]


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
    settings = {"covariance": "diagonal"} if are_measured else {}
    note = " ".join(study_of(data, k=2, check_samples=19, set=settings).reasons)
    assert "a with b" in note
    assert ("covariance=full" in note) == are_measured


@pytest.mark.parametrize(("k", "tried"), [(None, 6), ("1-8", 8)])
def test_only_the_default_range_ends_two_past_the_best(k, tried):
    data, _ = partita.simulate(n=500, k=4, separation=0.7)
    assert list(study_of(data, k=k, starts=8).table.k) == [*range(1, tried + 1)]


@pytest.mark.parametrize(
    ("bic", "entropy", "is_compared", "expected"),
    [(91, 0.8, True, 2), (89, 0.8, True, 3), (91, 0.99, True, 3), (91, 0.8, False, 3)],
)
def test_icl_settles_a_near_tie_between_compared_fits(bic, entropy, is_compared, expected):
    runs = [run(1, 200), run(2, 100, entropy=0.99), run(3, bic, entropy=entropy)]
    for each in runs:
        each.own.artifacts.update({"n": 200} | ({"form": {}} if is_compared else {}))
    assert Choice(runs, BETTER).chosen.id == expected


def test_a_class_of_two_respondents_is_given_only_on_request():
    rng = np.random.default_rng(0)
    centres = np.repeat([0, 8, 20], [60, 40, 2])[:, None]
    data = pd.DataFrame(centres + rng.normal(size=(102, 3)), columns=[*"abc"])
    options = {"k": "1-3", "set": {"variances": "equal", "covariance": "diagonal"}, "jobs": 1}
    study = study_of(data, **options)
    assert study.recommended.k == 2
    assert "k = 3 does not hold: it has a class of fewer than 3" in " ".join(study.reasons)
    assert study_of(data, **options, choose=3).recommended.k == 3


def test_slices_of_a_continuum_are_not_called_distinct():
    trait = np.random.default_rng(0).normal(size=(600, 1))
    answers = np.random.default_rng(1).logistic(size=(600, 8)) < 2 * trait
    study = study_of(pd.DataFrame(answers, columns=[*"abcdefgh"]), k="1-3", jobs=1)
    reasons = " ".join(study.reasons)
    assert "slices of a continuum pass too" in reasons
    assert "distinct" not in reasons
