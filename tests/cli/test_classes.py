import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

import partita

QUICK = "--k", "1-4", "--bootstrap", 10


@pytest.fixture
def survey():
    data, _ = partita.simulate(n=300, k=3, separation=0.7, missing=0.05)
    data.to_csv("survey.csv", index=False)
    return data


def test_the_default_answer_is_complete_and_fits_80_columns(cli, survey):
    result = cli("classes", "survey.csv")
    assert "300 rows and 8 columns" in result.stderr
    for part in ("Recommended: 3 classes", "The criteria agree", "BIC", "ARI", "share", "item_8"):
        assert part in result.stdout
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_json_has_the_fixed_shape_and_the_store_has_the_same(cli_json, survey):
    answer = cli_json("classes", "survey.csv", *QUICK)
    assert (answer["experiment"], answer["n"]) == (1, 300)
    assert [run["params"]["k"] for run in answer["runs"]] == [1, 2, 3, 4]
    chosen = next(run for run in answer["runs"] if run["id"] == answer["recommended"])
    names = "loglik n_params aic bic caic sabic icl icl_exact entropy asw best_replicated"
    assert chosen["params"]["k"] == 3
    for name in [*names.split(), "stability_ari", "stability_jaccard"]:
        assert isinstance(chosen["metrics"][name], int | float)
    stored = {run["id"]: run["metrics"] for run in cli_json("runs")["runs"]}
    assert stored == {run["id"]: run["metrics"] for run in answer["runs"]}


def test_results_do_not_depend_on_jobs(cli_json, survey):
    one, many = (cli_json("classes", "survey.csv", *QUICK, "--no-store", "--jobs", n) for n in "15")
    assert one == many


def test_only_as_many_classes_are_tried_as_the_items_can_identify(cli_json, survey):
    (survey.iloc[:, :4].dropna() % 2).to_csv("binary.csv", index=False)
    assert [run["params"]["k"] for run in cli_json("classes", "binary.csv")["runs"]] == [1, 2]
    answer = cli_json("classes", "binary.csv", "--k", 3)
    assert answer["recommended"] is None
    assert answer["runs"][0]["metrics"]["unidentified"] == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nothing.csv"], "nothing.csv"),
        (["survey.csv", "--columns", "item_1,itme_2"], "Did you mean 'item_2'"),
        (["constant.csv"], "No column"),
        (["few.csv", "--k", 9], "more than the 4 distinct rows"),
        (["weighted.csv", "--weight", "w"], "data row 3 is negative"),
        (["survey.csv", "--k", 0], "k must be"),
        (["survey.csv", "--k", "three"], "three"),
        (["survey.csv", "--tol", "-1"], "tol must be"),
        (["survey.csv", "--model", "categorcal"], "Did you mean 'categorical'"),
    ],
)
def test_bad_input_gets_a_message_and_leaves_the_store_as_it_was(cli, survey, words, message):
    Path("constant.csv").write_text("a,b\n" + "1,x\n" * 9)
    Path("few.csv").write_text("a,b\n" + "1,1\n1,2\n2,1\n2,2\n" * 9)
    survey.assign(w=[1, 1, -1, *[2] * 297]).to_csv("weighted.csv", index=False)
    cli("classes", "survey.csv", "--k", 1)
    before = Path("partita.db").read_bytes()
    assert message in cli("classes", *words, status=2).stderr
    assert Path("partita.db").read_bytes() == before


def finished_runs():
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect("file:partita.db?mode=ro", uri=True)) as db,
    ):
        return db.execute("select count(*) from run where status = 'done'").fetchone()[0]
    return 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_keeps_the_finished_runs(cli_json, survey):
    words = "classes", "survey.csv", "--k", "3", "--bootstrap", "100000"
    with subprocess.Popen(
        [sys.executable, "-m", "partita", *words],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not finished_runs() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    assert process.returncode == 130
    assert "Traceback" not in said
    assert [run["status"] for run in cli_json("runs")["runs"]] == ["done"]


def test_the_election_survey(cli_json, shared):
    words = shared / "data" / "election.csv", "--columns", "MORALG..INTELB"
    answer = cli_json("classes", *words, "--k", 3, "--bootstrap", 0)
    assert answer["runs"][0]["metrics"]["loglik"] == pytest.approx(-21311.5357, abs=0.01)


def test_four_binary_items_do_not_identify_three_classes(cli, shared):
    result = cli("classes", shared / "inputs" / "unidentified_4_binary.csv", "--k", 3, "--json")
    metrics = json.loads(result.stdout)["runs"][0]["metrics"]
    assert (metrics["unidentified"], round(metrics["loglik"], 2)) == (1, -1201.63)


def test_a_fit_that_does_not_hold_is_not_called_recommended(cli, survey):
    shown = cli("classes", "survey.csv", "--k", 6, "--bootstrap", 10).stdout
    assert "6 classes, which do not hold" in shown
