import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

from partita import InputError, read_table
from partita.core.reading import limits, table_as_given

SCALE = [1, 2, 3, 4, 5] * 8


def beside_a_scale(values, name="x"):
    return pd.DataFrame({"q": np.resize(SCALE, len(values)), name: values})


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"columns": "b1,A1"}, ["b1", "a1"]),
        ({"columns": "a1..b1"}, ["a1", "a2", "b1"]),
        ({"columns": ["*1", "x, y"]}, ["a1", "b1", "x, y"]),
        ({"exclude": "a*"}, ["b1", "x, y"]),
        ({"columns": "a*,b1", "extras": ["a2"]}, ["a1", "b1"]),
    ],
)
def test_choosing_columns(options, names):
    frame = pd.DataFrame(dict.fromkeys(["a1", "a2", "b1", "x, y"], SCALE))
    assert read_table(frame, **options).names == names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "trsut"}, "Did you mean 'trust'"),
        ({"columns": "trust..nws"}, "Did you mean 'news'"),
        ({"id": "nobody"}, "no column 'nobody'"),
        ({"exclude": "*"}, "No column is left"),
        ({"weight": "score", "survey_weight": "score"}, "not both"),
        ({"weight": ["score"]}, "one piece of text"),
        ({"wieght": "score"}, "Did you mean 'weight'"),
        ({"keep": "total"}, "Did you mean 'totals'"),
        ({"type": "news=ordnal"}, "Did you mean 'ordinal'"),
        ({"type": "trust=continuous"}, "holds numbers"),
        ({"type": "score=count"}, "whole numbers"),
        ({"type": "région=ordinal"}, "no known order"),
    ],
)
def test_wrong_options_are_named(survey, options, message):
    with pytest.raises(InputError, match=message):
        read_table(survey, **options)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (list(range(11)) * 4, "ordinal"),
        (list(range(12)) * 4, "continuous"),
        ([10, 20, 30] * 9, "ordinal"),
        ([0.5, 1.5] * 9, "continuous"),
        ([True, False] * 9, "ordinal"),
        (["b", "a"] * 9, "nominal"),
        (["Agree", "Disagree", "Strongly agree"] * 9, "ordinal"),
        (pd.Categorical(["b", "a"] * 9, ["b", "unused", "a"], ordered=True), "ordinal"),
        (pd.Categorical([1, 2] * 9), "nominal"),
        (["0", "1", "2", "3 or more"] * 9, "ordinal"),
        (["0", "1", "2", "lots"] * 9, "nominal"),
        (["trifft zu", "teils/teils", "trifft nicht zu"] * 9, "ordinal"),
    ],
)
def test_kinds(values, kind):
    assert read_table(beside_a_scale(values)).column("x").kind == kind


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=30),
        elements=st.sampled_from([np.nan, 0, 1, 2, 10, -99])
        | st.floats(-1e9, 1e9).filter(lambda x: not 0 < abs(x) < limits.LEAST_SIZE),
    )
)
def test_numbers_come_back_whatever_the_kind(array):
    table = table_as_given(array)
    assert_array_equal(table.numbers(), array)
    assert not any(np.shares_memory(column.values, array) for column in table.columns)


def test_spellings_are_one_answer_unless_kept():
    frame = beside_a_scale(["Café", "café ", " CAFÉ", "Cafe\u0301", "Tea"] * 4)
    assert read_table(frame).column("x").categories == ("Café", "Tea")
    assert len(read_table(frame, keep="spellings").column("x").categories) == 5


def test_none_is_an_answer_and_na_depends_on_the_file(saved):
    def categories(second):
        rows = "".join(
            f"{a},{b}\n" for a, b in zip(["None", "NA", "EU"] * 3, second * 3, strict=True)
        )
        return read_table(saved("x,y\n" + rows), columns="x").column("x").categories

    assert categories(["1", "2", "1"]) == ("EU", "NA", "None")
    assert categories(["1", "2", "NA"]) == categories(["a", "b", "NA"]) == ("EU", "None")


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ([*SCALE, -99], "-99"),
        ([*SCALE, 999], "999"),
        ([*SCALE, -1], "-1"),
        ([*SCALE, 9, 9, 9], "9"),
        ([*SCALE, -9, -1], "-9 and -1"),
        ([*range(11), *range(11), 98, 99], "98 and 99"),
        ([*range(18, 80), 999, 20], "999"),
        ([*np.linspace(1.5, 9.5, 40), -99], "-99"),
    ],
)
def test_undeclared_codes_stop(values, code):
    frame = beside_a_scale(values)
    with pytest.raises(InputError, match=f"^{code} lies? far .* --missing"):
        read_table(frame)
    assert_array_equal(read_table(frame, keep="codes").column("x").numbers(), values)
    declared = read_table(frame, missing=code.split(" and "))
    assert_array_equal(
        declared.column("x").answered(), ~np.isin(values, np.array(code.split(" and "), float))
    )


def test_many_columns_of_counts_do_not_stop():
    assert len(read_table(np.random.default_rng(0).poisson(2, (1000, 3000))).columns) == 3000


def test_scores_are_not_taken_for_identifiers():
    marks = np.random.default_rng(0).permutation(40) + 50
    frame = pd.DataFrame({"pre": marks, "post": marks[::-1], "response": marks + 7})
    assert read_table(frame).names == ["pre", "post", "response"]


def test_numbers_and_names_that_identify_people_are_not_analysed():
    numbers = np.random.default_rng(0).permutation(200) * 37 + 20_000
    names = [f"Name{i % 50}" for i in range(200)]
    frame = pd.DataFrame({"matrícula": numbers, "a": SCALE * 5, "b": SCALE[::-1] * 5})
    assert read_table(frame).names == read_table(frame.assign(matrícula=names)).names == ["a", "b"]


def test_a_rare_first_answer_is_no_header():
    frame = pd.DataFrame({"who": [f"p{i}" for i in range(61)], "x": ["Other", *["a", "b"] * 30]})
    assert read_table(frame).rows == read_table(frame[["x"]]).rows == 61


@pytest.mark.parametrize(
    "values",
    [[-1, 0, 1], [-1, 1], [-2, -1, 1, 2], [*range(1, 10)], [*range(18, 100)], [3, 6, 7], [1, 5, 9]],
)
def test_real_scales_do_not_stop(values):
    assert_array_equal(read_table(beside_a_scale(values * 5)).column("x").numbers(), values * 5)


def test_missing_codes_by_column_range_and_word(answers):
    frame = pd.DataFrame({"a": [1, 2, 7, 8], "b": [1, 2, 7, 8], "c": ["x", "y", "Not, sure", "x"]})
    table = read_table(frame, missing=["a=7..8", "not, sure"])
    assert answers(table, "a") == ["1", "2", None, None]
    assert answers(table, "b") == ["1", "2", "7", "8"]
    assert answers(table, "c") == ["x", "y", None, "x"]


def test_a_thousand_or_a_decimal(saved):
    path = saved("x;y\n1,234;1\n950;2\n2,500;1\n")
    with pytest.raises(InputError, match=r"'1,234' in column 'x', data row 1 .* --decimal"):
        read_table(path)
    assert_allclose(read_table(path, decimal=".").column("x").numbers(), [1234, 950, 2500])
    assert_allclose(read_table(path, decimal=",").column("x").numbers(), [1.234, 950, 2.5])
    for other, first in [("0,5", 1.234), ("0.5", 1234)]:
        table = read_table(saved(f"x;y\n1,234;1\n950;{other}\n2,500;1\n"))
        assert table.column("x").numbers()[0] == first


@pytest.mark.parametrize("cell", ["about 3", "inf"])
def test_a_stray_cell_among_numbers_is_placed(cell):
    with pytest.raises(InputError, match="column 'x', data row 41"):
        read_table(beside_a_scale([*map(str, SCALE), cell]))


def test_what_is_no_answer_is_left_out_and_never_quoted(survey):
    rows = range(len(survey))
    frame = survey.assign(
        same="private",
        blank=None,
        when=[f"{i % 28 + 1}/03/2024" for i in rows],
        stamp=pd.date_range("2024", periods=len(survey)),
        mail=[f"private{i % 9}@example.org" for i in rows],
        remark=[f"private remark number {i}" if i % 6 == 0 else "" for i in rows],
        token=[f"private{i}" for i in rows],
        school_id=[i % 20 for i in rows],
        line=[i + 1 for i in rows],
    )
    table = read_table(frame)
    assert table.fingerprint == read_table(survey).fingerprint
    assert all(name in " ".join(table.notes) for name in frame.columns[5:])
    assert "private" not in repr(table.dataset)
    assert read_table(frame, columns="school_id,token", type="token=nominal").names == [
        "school_id",
        "token",
    ]


def test_a_frequency_table_is_left_as_it_is(counts):
    table = read_table(counts)
    assert_array_equal(table.numbers(), counts.iloc[:, 1:])
    assert list(table.row_labels) == list(counts["city"])
    assert_array_equal(read_table(counts.iloc[:, 1:]).numbers(), counts.iloc[:, 1:])
    assert read_table(counts.iloc[:, ::-1]).names == table.names[::-1]


@pytest.mark.parametrize(("row", "column"), [("Total", "TOTAL"), ("All", "All"), ("", "Summe")])
def test_totals_are_left_out(counts, saved, row, column):
    framed = counts.set_index("city")
    framed[column] = framed.sum(axis=1)
    framed.loc[row] = framed.sum()
    for data in framed, saved(framed.to_csv()):
        assert read_table(data).fingerprint == read_table(counts).fingerprint
        assert read_table(data, keep="totals").numbers().shape == (9, 5)


def test_all_is_a_row_like_any_other_unless_it_sums_up(counts):
    counts.loc[7, "city"] = "All"
    assert read_table(counts).rows == 8


def test_rows_without_answers_keep_their_place(saved):
    table = read_table(saved("id,a,b\n007,1,2\n008,,\n,,\n010,2,1\n011,2,\n"))
    assert list(table.row_labels) == ["007", "010", "011"]
    assert list(table.source_rows) == [0, 3, 4]
    assert list(table.roster.labels) == ["007", "008", None, "010", "011"]


def test_weights():
    frame = pd.DataFrame({"a": [1, 2, 3, 1, None], "w": [2, 4, 0, 6, None]})
    counted, sampled = read_table(frame, weight="w"), read_table(frame, survey_weight="w")
    assert (counted.n, list(counted.weights), counted.column("a").categories) == (
        12,
        [2, 4, 6],
        ("1", "2"),
    )
    assert (sampled.n, list(sampled.weights)) == (3, [0.5, 1, 1.5])


@pytest.mark.parametrize(
    ("weight", "message"),
    [
        (-1, "row 2 is negative"),
        (None, "row 2 is blank"),
        ("x", "row 2 is not"),
        (0.5, "--survey-weight"),
    ],
)
def test_bad_weights_are_placed(weight, message):
    with pytest.raises(InputError, match=message):
        read_table(pd.DataFrame({"a": [1, 2, 1], "w": [1, weight, 2]}), weight="w")


def test_a_table_of_patterns_is_weighted_by_its_counts():
    frame = pd.DataFrame({"a": [1, 1, 2, 2], "b": [1, 2, 1, 2], "count": [30, 5, 7, 58]})
    assert (read_table(frame).n, read_table(frame).names) == (100, ["a", "b"])
    assert read_table(frame, exclude="count").n == 4


def test_extras_may_have_many_categories_and_items_may_not():
    frame = beside_a_scale([f"school {i % 300}" for i in range(900)], "school")
    table = read_table(frame, extras=["School"])
    assert (table.names, len(table.column("School").categories)) == (["q"], 300)
    assert read_table(frame).names == ["q"]
    with pytest.raises(InputError, match="300 categories in 'school'"):
        read_table(frame, type="school=nominal")


def test_the_stored_options_give_the_table_again(survey, saved):
    options = {
        "missing": np.array([4]),
        "reverse": "news",
        "where": "score > 3",
        "exclude": ("score",),
    }
    table = read_table(saved(survey.to_csv(index=False)), extras=("trust",), **options)
    again = read_table(table.origin, **json.loads(json.dumps(table.reading, allow_nan=False)))
    assert (again.fingerprint, again.reading) == (table.fingerprint, table.reading)
