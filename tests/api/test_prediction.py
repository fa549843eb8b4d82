import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import partita
from tests.plugin_examples import EXAMPLES, written

PREPARATION = {"reverse": "q0", "recode": "q1: 1,2=1", "missing": -9}


@pytest.fixture
def survey():
    rng = np.random.default_rng(0)
    usual = rng.choice([1.5, 3.5], (200, 1))
    frame = pd.DataFrame(np.clip(np.rint(rng.normal(usual, 0.9, (200, 5))), 1, 4)).add_prefix("q")
    frame.iloc[3] = frame.iloc[5, 2] = -9
    frame.insert(0, "who", [f"person-{i}" for i in range(200)])
    frame.to_csv("survey.csv", index=False)
    return frame


@pytest.fixture
def fit(survey):
    return partita.select_classes("survey.csv", k=2, bootstrap=0, **PREPARATION)[2]


def test_new_rows_are_prepared_as_the_fitted_ones_were(survey, fit):
    some = survey[survey["q0"].isin([1, 2])].iloc[::-1, ::-1]
    rows = partita.predict(fit.id, some)
    assert rows.index.equals(some.index)
    assert_allclose(rows.filter(like="probability"), fit.posteriors.loc[some["who"]])
    assert list(rows["who"]) == list(some["who"])


def test_a_frame_whose_header_is_a_title_keeps_its_index(survey, fit):
    Path("titled.csv").write_text("My survey,,,,,\n" + survey.to_csv(index=False))
    rows = partita.predict(fit.id, pd.read_csv("titled.csv"))
    pd.testing.assert_frame_equal(rows, partita.predict(fit.id, survey).set_axis(range(1, 201)))


def test_predicting_the_fitted_file_gives_its_export(survey, fit, cli):
    fit.export("fitted.csv")
    cli("predict", fit.id, "survey.csv", "--export", "predicted.csv")
    exported = pd.read_csv("fitted.csv")
    pd.testing.assert_frame_equal(pd.read_csv("predicted.csv"), exported)
    assert list(exported.columns) == ["who", "class", "probability_1", "probability_2"]
    assert list(exported["who"]) == list(survey["who"])
    assert list(exported.index[exported["class"].isna()]) == [3]
    assert b"person-" not in Path("partita.db").read_bytes()


def test_the_command_names_an_unseen_answer(fit, cli, cli_json):
    new = "q0,q1,q2,q3,q4\n1,1,7,1,1\n1,1,,1,1\n,,,,\n"
    assert "q2 = '7'" in cli("predict", fit.id, "-", stdin=new).stderr
    first, second, third = cli_json("predict", fit.id, "-", stdin=new)["rows"]
    assert first["probability_1"] == second["probability_1"]
    assert (third["row"], third["class"]) == (3, None)


def test_named_classes(survey, fit):
    partita.Store().name_classes(fit.id, {2: "Few", 1: "Many"})
    rows = partita.predict(fit.id, survey).dropna()
    assert set(zip(rows["class"], rows["class_name"], strict=True)) == {(1, "Many"), (2, "Few")}


def test_no_input_is_overwritten(survey, fit, cli):
    survey.to_csv("new.csv", index=False)
    before = Path("survey.csv").read_bytes()
    for target in ["new.csv", "survey.csv", "partita.db"]:
        assert (
            "Cannot write" in cli("predict", fit.id, "new.csv", "--export", target, status=2).stderr
        )
    assert Path("new.csv").read_bytes() == Path("survey.csv").read_bytes() == before


def test_a_plugin_file_is_asked_for_by_name_and_an_edit_is_noticed(survey, cli, caplog):
    files = [written(title) for title in EXAMPLES]
    options = {"model": "binomial", "k": 2, "bootstrap": 0, "missing": -9, "plugin": files}
    run = partita.select_classes("survey.csv", **options)[2].id
    asked = cli("predict", run, "survey.csv", status=2).stderr
    assert re.findall(r"--plugin \S*/(\w+\.py)", asked) == ["binomial.py"]
    cli("predict", run, "survey.csv", "--plugin", "binomial.py")
    assert "changed" not in caplog.text
    for file in map(Path, files):
        file.write_text(file.read_text(encoding="utf-8") + "\n# edited\n", encoding="utf-8")
    partita.predict(run, "survey.csv", plugin=files)
    assert "'binomial' may have changed" in caplog.text
