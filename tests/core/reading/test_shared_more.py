import json

import pandas as pd
import pytest

import partita

# What settles each file that is read only once the user says what it means.
SETTLED = {
    "aligned_blanks.dat": ["--widths", "6x3"],
    "wrapped.dat": ["--widths", "8x8/4x8"],
    "packed.dat": ["--widths", "4,8x1"],
    "column_named_n.csv": ["--type", "N=continuous"],
    "zero_no_answer.csv": ["--missing", "0"],
    "redcap_unopened.csv": ["--where", "symptoms_complete != 0"],
}
ONE_CLASS = ["--k", 1, "--bootstrap", 0, "--no-store"]


@pytest.fixture
def more(shared):
    return shared / "inputs/more"


def test_each_case_gives_its_figures(more, cli, cli_json):
    cases = [case for case in json.loads((more / "cases.json").read_text()) if "loglik" in case]
    assert len(cases) == 13
    for case in cases:
        name = case["file"]
        command = ["classes", more / name, *case["args"], *ONE_CLASS]
        if settled := SETTLED.get(name, []):
            assert case["may_stop"], name
            assert settled[0] in cli(*command, status=2).stderr, name
        if name == "long.csv":
            assert "Reshape" in cli(*command, status=2).stderr
            long = pd.read_csv(more / name)
            long.pivot(index="respondent", columns="question", values="answer").to_csv("wide.csv")
            command[1] = "wide.csv"
        found = cli_json(*command, *settled)
        metrics = found["runs"][0]["metrics"]
        assert (found["n"], metrics["n_params"]) == (case["n"], case["n_params"]), name
        assert metrics["loglik"] == pytest.approx(case["loglik"], abs=0.01), name


def test_dates_are_left_out(more, cli):
    for name in ("date_format.dta", "date_9999999.dta"):
        assert partita.read_table(more / name).names == ["q1", "q2"]
    assert "dates or times" in cli("inspect", more / "haven_datetime.sav", status=2).stderr


def test_a_sas_catalogue_labels_the_codes(more, answers):
    path = more / "hadley.sas7bdat"
    table = partita.read_table(path)
    workshop = table.column("workshop")
    assert (workshop.categories, workshop.scores) == (("R", "SAS"), (1, 2))
    assert table.column("gender").categories == ("Female", "Male")
    table = partita.read_table(path, missing="workshop=2", keep="constant")
    assert answers(table, "workshop") == ["R", None] * 4
    assert partita.read_table(path, where="workshop == 1").rows == 4
