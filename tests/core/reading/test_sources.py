import csv
import io
import json
import zipfile
from itertools import product

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from partita import InputError, read_table
from partita.core.reading import limits

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
DIALECTS = [(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), ("|", "."), (",", ",")]
TITLES = ["", "Travel survey\n\n", "Survey, wave 2\nExported{0}2024-03-01\n", "sep={0}\n"]


def test_the_survey_itself(survey, answers):
    table = read_table(survey)
    assert table.names == ["région", "trust", "news", "score"]
    assert [column.kind for column in table.columns] == [
        "nominal",
        "ordinal",
        "ordinal",
        "continuous",
    ]
    assert table.column("trust").categories == ("None", "Some", "A lot")
    assert answers(table, "région") == list(survey["région"])
    assert_array_equal(table.column("news").numbers(), survey["news"].astype(float))
    assert_array_equal(table.column("score").numbers(), survey["score"])
    assert_array_equal(table.row_labels, survey["id"])
    assert table.column("news").values.dtype == np.int8


@settings(max_examples=100)
@given(
    dialect=st.sampled_from(DIALECTS),
    encoding=st.sampled_from(ENCODINGS),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(TITLES),
    footer=st.sampled_from(["", "\n\n", "Source: our own survey\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    padding=st.sampled_from(["", " "]),
    is_survey=st.booleans(),
)
def test_every_ordinary_way_of_saving_gives_the_same_table(
    survey, counts, saved, dialect, encoding, ending, title, footer, quoting, padding, is_survey
):
    frame, (separator, decimal) = survey if is_survey else counts, dialect
    text = frame.to_csv(sep=separator, decimal=decimal, index=False, quoting=quoting)
    if quoting == csv.QUOTE_ALL:
        text = text.replace(f'"{separator}"', f'"{separator}{padding}"')
    text = (title.format(separator) + text + footer).replace("\n", ending)
    table, clean = read_table(saved(text, encoding=encoding)), read_table(frame)
    assert table.fingerprint == clean.fingerprint
    assert list(table.row_labels) == list(clean.row_labels)


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "parquet", "sav", "dta", "xpt"])
def test_every_format_gives_the_same_table(survey, suffix):
    frame, path = survey.rename(columns={"région": "region"}).astype({"news": float}), f"s.{suffix}"
    if suffix == "xpt":
        frame["region"] = frame["region"].str.len()
    {
        "xlsx": lambda: frame.to_excel(path, index=False, startrow=2, startcol=1),
        "ods": lambda: frame.to_excel(path, index=False),
        "parquet": lambda: frame.to_parquet(path),
        "sav": lambda: pyreadstat.write_sav(frame, path),
        "dta": lambda: pyreadstat.write_dta(frame, path),
        "xpt": lambda: pyreadstat.write_xport(frame, path),
    }[suffix]()
    table = read_table(path)
    assert table.fingerprint == read_table(frame).fingerprint
    assert len(table.notes) == 2


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "sav", "dta", "sas7bdat", "csv"])
def test_a_broken_file_is_named(tmp_path, suffix):
    (tmp_path / f"broken.{suffix}").write_bytes(b"PK\x03\x04" + bytes(range(32)) * 20)
    with pytest.raises(InputError, match=r"cannot be read|not text"):
        read_table(f"broken.{suffix}")


def test_standard_input(survey, cli_json):
    assert cli_json("inspect", "-", stdin=survey.to_csv(index=False).encode("utf-16"))["n"] == 60


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_far_down_a_long_file(saved, encoding):
    text = "a,b\n" + "Oui,1\nNon,2\n" * 30_000 + "Très rarement l'été,1\nDéjà réglé,2\n" * 9
    assert "Déjà réglé" in read_table(saved(text, encoding=encoding)).column("a").categories


def test_long_columns_of_every_sort(saved):
    rng, rows = np.random.default_rng(0), 60_000
    frame = pd.DataFrame({"id": np.arange(rows), "x": rng.normal(size=rows).round(5)})
    frame["digit"] = pd.array(rng.choice([1, 2, None], rows), "Int64")
    frame["late"] = [*rng.integers(9, size=rows - 1), 10]
    frame["word"] = [*rng.choice(["a long first word", "another"], rows - 1), "at last"]
    frame.loc[rows - 5, "x"] = np.nan
    for marker in ["", "NA"]:
        table = read_table(saved(frame.to_csv(index=False, na_rep=marker)))
        assert table.fingerprint == read_table(frame).fingerprint


def test_spss_labels_order_and_missing_ranges(answers):
    frame = pd.DataFrame({"q": [3.0, 1, 2, 97, 99, 1], "age": [20.5, 31, -1, 45, 52, 60]})
    labels = {"q": {1: "Zero times", 3: "A few", 4: "Nobody's choice", 99: "Refused"}}
    ranges = {"q": [{"lo": 97, "hi": 99}], "age": [-1]}
    about = {"variable_value_labels": labels, "column_labels": {"q": "How often?"}}
    pyreadstat.write_sav(frame, "s.sav", missing_ranges=ranges, **about)
    table = read_table("s.sav")
    q = table.column("q")
    assert (q.kind, q.label, q.scores) == ("ordinal", "How often?", (1, 2, 3))
    assert answers(table, "q") == ["A few", "Zero times", "2", None, None, "Zero times"]
    assert answers(table, "age") == [20.5, 31, None, 45, 52, 60]
    assert answers(read_table("s.sav", missing="a few"), "q")[0] is None


def test_two_codes_with_one_label_stay_apart():
    labels = {"q": {1: "Low", 2: "-", 3: "-", 4: "High"}}
    pyreadstat.write_dta(pd.DataFrame({"q": [1, 2, 3, 4]}), "s.dta", variable_value_labels=labels)
    assert read_table("s.dta").column("q").categories == ("Low", "- (2)", "- (3)", "High")


def test_sheets(survey, counts):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"Read me": ["Made in March"]}).to_excel(book, sheet_name="Cover", index=False)
        survey.to_excel(book, sheet_name="Answers", index=False)
        counts.to_excel(book, sheet_name="Counts", index=False)
    assert read_table("book.xlsx").rows == 60
    assert (
        read_table("book.xlsx", sheet="counts").rows == read_table("book.xlsx", sheet=3).rows == 8
    )
    with pytest.raises(InputError, match="Did you mean 'Counts'"):
        read_table("book.xlsx", sheet="Cuonts")


def test_repeated_names_are_both_kept(saved, answers):
    table = read_table(saved("q,q,q_2\n1,2,1\n2,1,1\n2,2,2\n"))
    assert table.names == ["q", "q_3", "q_2"]
    assert answers(table, "q_3") == ["2", "1", "2"]


@pytest.mark.parametrize(
    "text",
    [
        "a b\nr1 1 2\nr2 2 1\nr3 2 2\n",
        '"a" "b"\n"1" 1 2\n"2" 2 1\n"3" 2 2\n',
        "a   b\n1   2 \n2   1\n2   2\n",
        "a,b,\n1,2,\n2,1,\n\n2,2,\n,,\n",
        "a,b\n1,2,\n2,1,\n2,2,\n",
        "a,b\n1,2\na,b\n2,1\n2,2\n",
        "'a','b'\n'1','2'\n'2','1'\n'2','2'\n",
    ],
)
def test_other_shapes_of_text(saved, answers, text):
    table = read_table(saved(text, "data.txt"))
    assert (table.names, answers(table, "a")) == (["a", "b"], ["1", "2", "2"])


def test_spaces_in_a_csv_file_are_asked_about(saved):
    path = saved("a b\n1 2\n2 1\n2 2\n")
    with pytest.raises(InputError, match="--separator space"):
        read_table(path)
    assert read_table(path, separator="space").names == ["a", "b"]


@pytest.mark.parametrize(
    ("answer", "encoding"),
    [
        ("Don’t know", "cp1252"),
        ("Häufig größer", "mac-roman"),
        ("Zgadzam się często", "cp1250"),
        ("Согласен", "cp1251"),
    ],
)
def test_a_legacy_encoding_is_read_and_named(saved, answer, encoding):
    table = read_table(saved("a,b\n" + f"{answer},1\nYes,2\n" * 20, encoding=encoding))
    assert answer in table.column("a").categories
    assert "--encoding" in table.notes[1]


@pytest.mark.parametrize("rows", ["1,2,2\n2,1,2\n1,2,1\n", "Yes,No,No\nNo,Yes,No\nYes,No,Yes\n"])
def test_a_file_without_names_loses_no_row(saved, rows):
    table = read_table(saved(rows))
    assert (table.names, table.rows) == (["V1", "V2", "V3"], 3)
    assert read_table("data.csv", header=1, keep="constant").rows == 2


@pytest.mark.parametrize("names", ["city,2001,2002,2003", ",0,1,2", "city,10,5,20"])
def test_numbers_can_be_names(saved, names):
    table = read_table(saved(f"{names}\nA,12,40,7\nB,30,22,19\nC,55,3,41\n"))
    assert table.names == names.split(",")[1:]


def test_qualtrics(saved):
    names = ["StartDate", "Progress", "Finished", "ResponseId", "Q1", "Q2"]
    rows = [
        names,
        [*names[:4], "Do you\nvote?", "Why?"],
        [json.dumps({"ImportId": n}) for n in names],
    ]
    rows += [
        [f"2024-03-0{i + 1} 10:00", 90 + i % 2, i > 0, f"R_{i}", i % 2, i % 3] for i in range(6)
    ]
    csv.writer(text := io.StringIO()).writerows(rows)
    path = saved(text.getvalue())
    for data, options in [(path, {}), (pd.read_csv(path), {}), (path, {"header": "1-3"})]:
        table = read_table(data, **options)
        assert (table.names, table.rows, table.row_labels[0]) == (["Q1", "Q2"], 6, "R_0")
        assert table.column("Q1").label == "Do you vote?"


def test_a_frame_whose_title_pandas_took_for_the_header(survey, saved):
    frame = pd.read_csv(saved("A title,,,,\n" + survey.to_csv(index=False)), keep_default_na=False)
    assert read_table(frame).fingerprint == read_table(survey).fingerprint


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n,\n,\n", "empty"),
        ("a,b\n1,2\n2,1\n1,2,3\n2,2\n", "Line 4 has 3 cells"),
        ('a,b\n1,x\n2,"y\n1,x\n2,y\n', "line 3 is never closed"),
    ],
)
def test_faulty_text_is_named(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(text))


def test_no_such_file(saved):
    saved("a\n1\n", "survey.csv")
    with pytest.raises(InputError, match=r"Did you mean 'survey\.csv'"):
        read_table("survy.csv")
    with pytest.raises(InputError, match="directory"):
        read_table(".")


@pytest.mark.parametrize(
    ("limit", "path"),
    [
        *product(["MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS"], ["s.csv", "s.parquet", "s.xlsx"]),
        ("MOST_FILE_BYTES", "s.csv"),
        ("MOST_WORKBOOK_BYTES", "s.xlsx"),
    ],
)
def test_limits(survey, monkeypatch, limit, path):
    getattr(survey, "to_" + path[2:].replace("xlsx", "excel"))(path, index=False)
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(InputError, match="the limit is 4"):
        read_table(path)


def test_a_stray_cell_in_a_far_corner_is_refused_before_room_is_made_for_it():
    with xlsxwriter.Workbook("far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a")
        sheet.write("XFD1048576", 1)
    assert sum(entry.file_size for entry in zipfile.ZipFile("far.xlsx").infolist()) < 10**5
    with pytest.raises(InputError, match="stray cell"):
        read_table("far.xlsx")


@given(st.lists(st.sampled_from([*"1234ab", *"1234", "", "10", "é", "other"]), min_size=40))
@example(cells=[*"1" * 39, "a"])
def test_short_and_long_cells_keep_their_rows(saved, answers, cells):
    text = "first,second\n" + "".join(f"{at % 2},{cell}\n" for at, cell in enumerate(cells))
    table = read_table(saved(text), type="first,second=nominal", keep="constant,empty")
    assert answers(table, "second") == [cell or None for cell in cells]


@pytest.mark.parametrize("option", ["encoding", "separator"])
def test_a_nul_in_an_option_is_named(saved, option):
    with pytest.raises(InputError, match="NUL"):
        read_table(saved("a,b\n1,2\n2,1\n"), **{option: "\0"})
