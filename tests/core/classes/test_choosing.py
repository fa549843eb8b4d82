"""The user's own k, an index that chooses it, and the table that shows them."""

from pathlib import Path

import numpy as np
import pytest

import partita
from partita.report.classes import enumeration

PLUGIN = """
import partita

class NearFour(partita.Index):
    name = "near_four"
    better = "lower"
    by_default = False

    def of_fit(self, fit):
        return abs(fit.k - 4)

@partita.hookimpl
def partita_indices():
    return [NearFour]
"""


@pytest.fixture
def data():
    return partita.simulate(n=400, k=2, separation=0.7)[0]


def study_of(data, **options):
    return partita.select_classes(data, **{"starts": 8, "no_store": True} | options)


def rows_of(study):
    table = enumeration.table(study.experiment)
    return [dict(zip(table.headers, row, strict=True)) for row in table.texts()]


def test_a_chosen_k_gets_the_follow_ups_beside_the_whole_enumeration(data):
    data["age"] = np.random.default_rng(0).normal(size=len(data))
    study = study_of(data, choose=3, covariates="age")
    chosen, rows = study.recommended, rows_of(study)
    assert (chosen.k, len(chosen.odds_ratios)) == (3, 4)
    assert chosen.metrics["n_checks"] >= 19
    assert [row["k"] for row in rows] == list("12345")
    assert (rows[1]["verdict"], rows[2]["verdict"][:6]) == ("recommended", "chosen")
    assert "Chosen: 3 classes" in repr(study)
    assert "own rule recommends k = 2" in study.reasons[0]


def test_a_plugins_index_chooses(data):
    Path("near.py").write_text(PLUGIN)
    study = study_of(data, k="1-5", bootstrap=0, choose_by="near_four", plugin="near.py")
    assert study.recommended.k == 4
    assert [row["near_four"] for row in rows_of(study)][2:4] == ["1.000", "0.000"]


def test_an_index_of_resamples_is_measured_for_every_k(data):
    study = study_of(data, k="2-4", bootstrap=5, choose_by="stability_ari")
    assert list(study.table.n_resamples) == [5, 5, 5]
    assert study.recommended.metrics["stability_ari"] == study.table.stability_ari.max()


def test_prediction_strength_chooses_the_largest_k_that_is_enough(data):
    study = study_of(data, k="1-3", bootstrap=0, choose_by="prediction_strength")
    assert study.recommended.k == study.table.k[study.table.prediction_strength >= 0.8].max() == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"choose": 5, "k": "1-3"}, "is not among"),
        ({"choose": 2, "choose_by": "bic"}, "not both"),
        ({"choose_by": "bik"}, "bic"),
        ({"choose_by": "df"}, "cannot choose"),
        ({"choose_by": "stat"}, "scores trees"),
        ({"choose_by": "truth_ari"}, "needs known labels"),
        ({"choose_by": "stability_ari", "bootstrap": 0}, "needs resamples"),
    ],
)
def test_a_choice_that_cannot_be_made_is_refused(data, options, message):
    with pytest.raises(partita.InputError, match=message):
        study_of(data, **options)


def test_the_table_has_awe_counts_and_the_weakest_classs_jaccard(data):
    study = study_of(data, k="1-2", blrt=19)
    fit, row = study[2], rows_of(study)[1]
    awe = -2 * fit.metrics["loglik"] + 2 * fit.metrics["n_params"] * (np.log(400) + 1.5)
    assert float(row["AWE"]) == pytest.approx(awe, abs=0.051)
    assert row["class sizes"] == " / ".join(f"{400 * share:.0f}" for share in fit.classes.share)
    assert row["Jaccard"] == f"{fit.classes.stability_jaccard.min():.2f}"
    assert row["BLRT p"] == "0.050"


def test_the_entropy_without_gaps_is_that_of_the_complete_answers():
    whole = partita.simulate(n=6000, k=2, items=6, separation=0.45)[0]
    gappy = whole.mask(np.random.default_rng(0).random(whole.shape) < 0.3)
    complete, found = (study_of(each, k=2, bootstrap=0)[2].metrics for each in (whole, gappy))
    assert "entropy_complete" not in complete
    assert found["entropy"] < complete["entropy"] - 0.1
    assert found["entropy_complete"] == pytest.approx(complete["entropy"], abs=0.03)
