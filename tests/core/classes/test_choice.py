import numpy as np
import pytest

import partita
from partita.core.classes.choice import Choice
from partita.core.runs import Outcome, Run

BETTER = {"bic": "lower", "icl_exact": "higher", "asw": "higher"}


def run(k, bic, weakest=0.9, **metrics):
    usual = {"entropy": 0.9, "stability_ari": 0.9, "best_replicated": 9, "icl_exact": -bic}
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
        ({"entropy": 0.599}, 2, "its classes overlap (entropy 0.59, under 0.6)"),
        ({"stability_ari": 0.69}, 2, "resamples give other classes"),
        ({"weakest": 0.5}, 2, "class 3 dissolves"),
        ({"degenerate": 1}, 4, "Left out as degenerate, k = 3"),
        ({"unidentified": 1}, 4, "Left out as unidentified, k = 3"),
        ({"unconverged": 1}, 4, "Left out as unconverged, k = 3"),
        ({"best_replicated": 1}, 3, "Fewer than two random starts"),
        ({"stability_ari": 0.71, "stability_ari_sd": 0.1, "n_resamples": 100}, 3, "close call"),
    ],
)
def test_the_rule(third, expected, reason):
    runs = [run(1, 100), run(2, 90), run(3, 80, **third), run(4, 85)]
    conclusion = Choice(runs, BETTER).conclusion()
    assert conclusion.recommended == expected
    assert reason in " ".join(conclusion.reasons)


def test_where_no_partition_holds_the_answer_is_one_class():
    runs = [run(1, 100), run(2, 90, entropy=0.3), run(3, 80, stability_ari=0.2)]
    assert Choice(runs, BETTER).conclusion().recommended == 1


def test_where_no_fit_is_sound_nothing_is_recommended():
    assert Choice([run(3, 80, unidentified=1)], BETTER).conclusion().recommended is None


def test_the_shortlist_holds_each_criterions_choice():
    runs = [run(1, 100), run(2, 90, asw=0.5), run(3, 85, icl_exact=0), run(4, 80), run(5, 95)]
    assert {each.id for each in Choice(runs, BETTER).shortlist()} == {2, 3, 4}


@pytest.mark.parametrize(("k", "separation", "expected"), [(2, 0.7, 2), (4, 0.7, 4), (3, 0, 1)])
def test_planted_classes_are_recommended_and_noise_is_not(k, separation, expected):
    data, _ = partita.simulate(n=500, k=k, separation=separation, missing=0.05)
    study = partita.select_classes(data, k="1-6", bootstrap=30, no_store=True)
    assert study.recommended.k == expected
