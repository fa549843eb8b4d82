import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from partita import InputError, read_table
from partita.api.export import by_input_row, write_frame

READERS = {
    "csv": lambda path: pd.read_csv(path, dtype={"id": str}),
    "xlsx": lambda path: pd.read_excel(path, engine="openpyxl", dtype={"id": str}),
    "sav": lambda path: pyreadstat.read_sav(path)[0],
    "dta": pd.read_stata,
    "parquet": pd.read_parquet,
}


@pytest.mark.parametrize("suffix", READERS)
@pytest.mark.parametrize("ids", [["007", "Zoë", "a,b"], [2**60 + 1, 2**60 + 2, 2**60 + 3]])
def test_each_input_row_comes_back_in_order(suffix, ids):
    table = read_table(pd.DataFrame({"id": ids, "q": [1, None, 2]}))
    write_frame(by_input_row(table, {"class": [2, 1], "p": [0.25, 1e-9]}), f"out.{suffix}")
    back = READERS[suffix](f"out.{suffix}")
    assert list(map(str, back["id"])) == list(map(str, ids))
    assert_array_equal(
        back[["class", "p"]].astype(float).fillna(-1), [[2, 0.25], [-1, -1], [1, 1e-9]]
    )


def test_formulas_stay_text():
    frame = pd.DataFrame({"=name": ["=1+1", "@SUM(A1)", "+a", "-5", "http://example.org"], "n": -1})
    write_frame(frame, "out.xlsx")
    cells = [row[0] for row in openpyxl.load_workbook("out.xlsx").active.iter_rows()]
    assert [cell.value for cell in cells] == ["=name", *frame["=name"]]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    write_frame(frame, "out.csv")
    back = pd.read_csv("out.csv")
    assert list(back["'=name"]) == ["'=1+1", "'@SUM(A1)", "'+a", "-5", "http://example.org"]
    assert list(back["n"]) == [-1] * 5


def test_names_that_spss_forbids_become_labels():
    write_frame(pd.DataFrame([[1, 2, 3, 4]], columns=["my id", "my-id", "2nd", "by"]), "out.sav")
    _, about = pyreadstat.read_sav("out.sav")
    assert about.column_labels == ["my id", "my-id", "2nd", "by"]


def test_refusals_leave_no_file(tmp_path):
    with pytest.raises(InputError, match="which format"):
        write_frame(pd.DataFrame({"a": [1]}), "out.doc")
    with pytest.raises(InputError, match="A sheet holds"):
        write_frame(pd.DataFrame({"a": range(2**20)}), "out.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not Path("/dev/stdin").exists(), reason="needs /dev/stdin")
def test_a_file_on_standard_input_is_an_input_too():
    Path("in.csv").write_text("a\n1\n")
    check = "from partita.report.overwriting import check_target; check_target('in.csv', ['-'])"
    with Path("in.csv").open() as file:
        done = subprocess.run([sys.executable, "-c", check], stdin=file, capture_output=True)
    assert b"one of the inputs" in done.stderr
