"""Columns that were computed from another are not items."""

import itertools

import numpy as np
import pandas as pd
import pytest

from partita import InputError
from partita.core.messages import as_keyword, spelling
from partita.core.reading import read_table

ITEMS = ["a", "b", "c"]


def patterns():
    frame = pd.DataFrame(itertools.product([0, 1], repeat=3), columns=ITEMS)
    return frame.assign(Freq=[90, 12, 7, 31, 5, 18, 3, 64])


@pytest.mark.parametrize("weight", [None, "Freq"])
@pytest.mark.parametrize(("whole", "decimals"), [(100, 0), (100, 2), (1, 3), (1, 12)])
def test_shares_of_the_frequencies_are_left_out(weight, whole, decimals):
    frame = patterns()
    shares = whole * frame["Freq"] / frame["Freq"].sum()
    frame["Percent"] = shares.round(decimals)
    frame["Cumulative Frequency"] = frame["Freq"].cumsum()
    frame["Cumulative Percent"] = shares.cumsum().round(decimals)
    table = read_table(frame, weight=weight)
    assert (table.names, table.n) == (ITEMS, 230)
    assert "Percent" in read_table(frame, weight="Freq", columns=[*ITEMS, "Percent"]).names


def test_shares_with_percent_signs_are_left_out():
    frame = patterns()
    frame["%"] = (frame["Freq"] / 230).map("{:.1%}".format)
    assert read_table(frame).names == ITEMS


def test_a_percentage_of_something_else_is_an_answer():
    frame = patterns().assign(percent_right=[10, 20, 30, 40, 50, 60, 70, 85])
    assert "percent_right" in read_table(frame, weight="Freq").names


def people(n=200):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"use": rng.integers(1, 4, n), "bmi": rng.normal(25, 4, n)})


def test_regrouped_columns_are_left_out_unless_named_or_alone():
    frame = people()
    frame["any_use"] = (frame["use"] > 1).astype(int)
    frame["bmiGroup"] = pd.cut(frame["bmi"], [0, 25, 30, 99], labels=["low", "mid", "high"])
    assert read_table(frame).names == ["use", "bmi"]
    assert read_table(frame, columns=["use", "any_use"]).names == ["use", "any_use"]
    assert read_table(frame, exclude=["use", "bmi"]).names == ["any_use", "bmiGroup"]


def test_it_takes_both_the_name_and_the_values():
    frame = people()
    frame["smoker"] = (frame["use"] > 1).astype(int)
    frame["use_ever"] = frame["smoker"].mask(frame.index == 0, 1 - frame["smoker"])
    frame["bmi_worry"] = np.random.default_rng(1).integers(1, 4, len(frame))
    assert read_table(frame).names == list(frame)


@pytest.mark.parametrize("value", [np.inf, -np.inf])
def test_the_hint_for_an_infinite_value_can_be_typed(value):
    frame = people()
    frame.loc[3, "bmi"] = value
    with spelling(as_keyword), pytest.raises(InputError, match=f'missing="{value}"'):
        read_table(frame)
    assert np.isnan(read_table(frame, missing=str(value)).column("bmi").values[3])
