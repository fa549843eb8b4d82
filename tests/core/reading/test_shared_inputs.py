import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import partita

OPTIONS = {
    "missing_codes.csv": {"missing": [-99, 999]},
    "semicolon_cp1252.csv": {"weight": "poids"},
}


@pytest.fixture
def cases(shared):
    return {
        case["file"]: case for case in json.loads((shared / "inputs/expected.json").read_text())
    }


def test_each_survey_gives_its_model(shared, cases):
    fitted = [case for case in cases.values() if "loglik" in case["expected"]]
    assert len(fitted) == 19
    for case in fitted:
        name, expected = case["file"], case["expected"]
        options = {"k": 3, "bootstrap": 0, "no_store": True, **OPTIONS.get(name, {})}
        study = partita.select_classes(shared / "inputs" / name, **options)
        assert case["columns"] in (study.data.names, "all but id"), name
        assert study[3].metrics["loglik"] == pytest.approx(expected["loglik"], abs=0.01), name
        assert (study.data.n, study[3].metrics["n_params"]) == (expected["n"], expected["n_params"])


def test_undeclared_codes_stop(shared, cli):
    result = cli("classes", shared / "inputs/missing_codes.csv", status=2)
    assert "--missing -99 --missing 999" in result.stderr


def test_each_table_for_a_tree_keeps_its_numbers(shared, cases):
    for name in [name for name, case in cases.items() if case["command"] == "tree"]:
        table, frame = (
            partita.read_table(shared / "inputs" / name),
            pd.read_csv(shared / "inputs" / name),
        )
        assert table.names == cases[name]["columns"]
        assert table.rows == (12 if "totals" in name else len(frame))
        assert_allclose(table.numbers(), frame[table.names][: table.rows], rtol=1e-14)


def test_new_rows_get_the_listed_posteriors(shared, cases):
    run = partita.select_classes(shared / "inputs/clean.csv", k=3, bootstrap=0)[3].id
    with pytest.warns(UserWarning, match="trust = '4'|outlook = '7'"):
        rows = partita.predict(run, shared / "inputs/predict_new_category.csv")
    expected = cases["predict_new_category.csv"]["expected"]["posteriors"]
    assert_allclose(rows.filter(like="probability"), expected, atol=2e-4)


def test_no_public_data_set_loses_a_number(shared):
    for path in sorted((shared / "data").glob("*.csv")):
        table, numeric = (
            partita.read_table(path, keep="constant"),
            pd.read_csv(path).select_dtypes("number"),
        )
        for name in numeric.columns:
            values = table.weights if name == "count" else table.column(name).numbers()
            assert_array_equal(np.round(values, 9), numeric[name].round(9), path.name)
