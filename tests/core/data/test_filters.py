import operator

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partita import InputError, read_table
from partita.core.data.filters import Comparison, Name, Value, parse_filter
from partita.core.reading.filtering import rows_where
from partita.core.reading.raw_columns import Cells
from tests.store.test_queries import formulas

NUMBERS = dict(
    zip(["k", "bic", "n_params"], np.random.default_rng(0).integers(0, 8, (3, 40)), strict=True)
)


@given(formulas)
def test_filters_of_rows_mean_what_they_mean_in_python(where):
    kept = rows_where(where, lambda name: Cells(name=name, numbers=NUMBERS[name].astype(float)))
    rows = pd.DataFrame(NUMBERS).to_dict("records")
    assert kept.tolist() == [eval(where, {}, row) for row in rows]


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("age is null", [3]),
        ("not age > 20", [0]),
        ("age not in {20, 30.0}", [2]),
        ("age > 100 || age is null | 25 >= age", [0, 3]),
        ("state == OR or state = None", [0, 2]),
        ("state in (IN, ‘WA’) & Is == True", [1]),
        ("उम्र == -1.5", [1, 3]),
    ],
)
def test_missing_answers_and_words_that_look_like_keywords(where, rows):
    frame = pd.DataFrame(
        {
            "age": [20, 30, 40, None],
            "state": ["OR", "IN", "None", "WA"],
            "Is": [True, True, False, False],
            "उम्र": [1, -1.5, 2, -1.5],
            "x": np.arange(4) + 0.5,
        }
    )
    frame = pd.concat([frame, frame.assign(x=frame["x"] + 0.25)] * 5, ignore_index=True)
    table = read_table(frame, where=where, columns="x", type={"x": "continuous"})
    assert sorted(set(table.column("x").values.astype(int))) == rows


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="'`"), min_size=1))
def test_what_is_quoted_stays_text(text):
    expected = Comparison(Name(text), operator.gt, Value(text))
    assert parse_filter(f"'{text}' < `{text}`", "") == expected


def test_a_deep_filter_of_rows_is_refused():
    with pytest.raises(InputError, match="nested"):
        parse_filter("not " * 2000 + "a > 1", "")
