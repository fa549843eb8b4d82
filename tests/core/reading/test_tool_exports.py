"""Files in the layouts of survey tools and statistical packages."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from partita import read_table

ROWS = 60
AGREEMENT = np.array(["Disagree", "Neutral", "Agree"])


def drawn(choices, columns):
    return np.random.default_rng(0).choice(choices, (ROWS, columns))


@pytest.mark.parametrize("items", [3, 20])
@pytest.mark.parametrize("form", ["csv", "xlsx", "frame"])
def test_surveymonkey_names_items_in_a_second_row(items, form, answers):
    records = ["Respondent ID", "Collector ID", "Start Date", "End Date", "IP Address"]
    names, words = [f"Statement {at}" for at in range(items)], drawn(AGREEMENT, items + 1)
    grid = [
        [*records, "Happy?", "Do you agree?", *[""] * (items - 1), "Which?", ""],
        [*[""] * 5, "Response", *names, "Bus", "Car"],
    ]
    for at, row in enumerate(words):
        day = f"03/{at % 28 + 1:02}/2024 10:00:00 AM"
        ticks = ["Bus" * (at % 2), "Car" * (at % 3 > 0)]
        grid.append([11400 + 7 * at, 40 + at % 2, day, day, f"10.0.0.{at}", *row, *ticks])
    pd.DataFrame(grid).to_csv("data.csv", header=False, index=False)
    pd.DataFrame(grid).to_excel("data.xlsx", header=False, index=False)
    table = read_table(pd.read_csv("data.csv") if form == "frame" else f"data.{form}")
    assert table.names == ["Happy?", *names]
    assert answers(table, names[-1]) == list(words[:, -1])
    assert table.column(names[-1]).label == "Do you agree?"
    assert table.roster.id_name == "Respondent ID"


def test_redcap_records_are_not_analysed():
    frame = pd.DataFrame(drawn([0, 1, 2], 3), columns=["phq1", "phq2", "phq_complete"])
    assert read_table(frame).names == list(frame)
    frame.insert(0, "record_id", range(ROWS))
    assert read_table(frame).names == ["phq1", "phq2"]


def test_a_portuguese_timestamp_is_a_date():
    stamps = [f"2024/03/05 1:{at:02}:11 da tarde GMT" for at in range(ROWS)]
    frame = pd.DataFrame(drawn([1, 2], 2), columns=["a", "b"]).assign(carimbo=stamps)
    assert any("carimbo: dates" in line for line in read_table(frame).notes)


@pytest.mark.parametrize("names", [["1", "2", "3", "4"], ["1.1", "1.2", "2.1", "2.2"]])
def test_items_named_by_numbers_lose_no_respondent(names):
    codes = drawn([1, 2, 3, 4], 4)
    codes[7] = [1, 2, 3, 4]
    pd.DataFrame(codes, columns=names).to_csv("data.csv", index_label="id")
    assert_array_equal(read_table("data.csv").numbers(), codes)


def test_ticking_every_option_does_not_repeat_the_header():
    ticks = pd.DataFrame(np.where(drawn([0, 1], 3), ["Bus", "Car", "Bike"], ""))
    frame = ticks.set_axis(["Bus", "Car", "Bike"], axis=1).assign(q=drawn([1, 2], 1))
    frame.to_csv("data.csv", index_label="id")
    assert read_table("data.csv").rows == ROWS


def test_minus_signs_that_are_answers_make_no_ruling():
    assert read_table(pd.DataFrame(drawn(["-", "+"], 3), columns=list("abc"))).rows == ROWS


def test_numbers_name_the_rows_of_a_table_with_totals(saved):
    first, second = drawn([1, 2, 3], 2).T
    text = pd.crosstab(first, second, margins=True).to_csv()
    assert_array_equal(read_table(saved(text)).numbers(), pd.crosstab(first, second))


@pytest.mark.parametrize(("corner", "rows"), [("Jahr", 4), ("wave", 12)])
def test_years_name_rows_even_if_all_counts_differ(corner, rows):
    counts = np.random.default_rng(0).permutation(500)[: 3 * rows].reshape(rows, 3)
    pd.DataFrame(counts, range(2000, 2000 + rows), list("abc")).to_csv("t.csv", index_label=corner)
    assert_array_equal(read_table("t.csv").numbers(), counts)


def test_a_leading_income_is_no_identifier():
    frame = pd.DataFrame(drawn([1, 2, 3], 3), columns=list("abc"))
    frame.insert(0, "income", np.random.default_rng(0).integers(5_000, 200_000, ROWS))
    assert read_table(frame).names == list(frame)


@pytest.mark.parametrize(("others", "kind"), [("ordinal", "nominal"), ("nominal", "ordinal")])
def test_spss_measures_count_where_they_were_set(others, kind):
    labels = {"region": ["North", "South", "East"], "q": ["tiny", "fair", "huge"]}
    pyreadstat.write_sav(
        pd.DataFrame(drawn([1.0, 2.0, 3.0], 2), columns=list(labels)),
        "data.sav",
        variable_value_labels={name: dict(enumerate(labels[name], 1)) for name in labels},
        variable_measure={"region": "nominal", "q": others},
    )
    region = read_table("data.sav").column("region")
    assert (region.kind, list(region.categories)) == (kind, labels["region"])


def test_columns_of_a_multiindex_are_chosen_by_tuples():
    names = pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", "")])
    frame = pd.DataFrame(drawn([1, 2], 3), columns=names)
    assert read_table(frame, columns=[("a", 2), ("b", "")]).names == ["a 2", "b"]


def test_the_first_accent_may_come_late(saved):
    text = "a,b\n" + "Concordo totalmente,Nunca\nDiscordo totalmente,Sempre\n" * 330_000
    table = read_table(saved(text + "Não concordo nem discordo,Às vezes\n", encoding="cp1252"))
    assert table.column("b").categories == ("Nunca", "Às vezes", "Sempre")


@pytest.mark.parametrize("figures", [["sum"], ["mean"], ["sum", "mean", "std"]])
@pytest.mark.parametrize("name", ["data.csv", "data.xlsx"])
def test_formulas_below_the_answers_need_no_label(figures, name):
    frame = pd.DataFrame(drawn([1, 2, 3, 4], 3), columns=list("abc"))
    whole = pd.concat([frame, frame.agg(figures).round(2).set_axis([None] * len(figures))])
    (whole.to_csv if name.endswith("csv") else whole.to_excel)(name, index_label="id")
    assert_array_equal(read_table(name).numbers(), frame)


def test_a_first_respondent_who_skipped_the_start_is_no_header():
    frame = pd.DataFrame(drawn(AGREEMENT, 7), columns=list("abcdefg")).assign(comment="")
    frame.loc[0] = ["", "", "", "", *AGREEMENT, "my own words"]
    assert read_table(frame).rows == ROWS


def test_imputing_reports_its_progress():
    frame, seen = pd.DataFrame(drawn([1, 2, np.nan], 2), columns=list("ab")), []
    read_table(frame, impute="forest", progress=lambda *step: seen.append(step))
    assert seen[:2] == [("imputing", 0, 6), ("imputing", 1, 6)]


@pytest.mark.parametrize("tick", ["1", "Bus"])
def test_unticked_boxes_become_answers_by_recoding(tick):
    ticked = drawn([0, 1], 2)
    frame = pd.DataFrame({"bus": np.where(ticked[:, 0], tick, None), "q": ticked[:, 1]})
    assert any("bus: constant or blank" in line for line in read_table(frame).notes)
    bus = read_table(frame, recode="bus: =0").column("bus")
    assert bus.categories == ("0", tick)
    assert_array_equal(bus.values, ticked[:, 0])


@pytest.mark.parametrize("name", ["id", "Fragebogen"])
def test_serial_numbers_with_one_letter_label_the_rows(name):
    keys = [*range(1, ROWS), "17b"]
    pd.DataFrame(drawn([1, 2, 3], 2), keys, list("ab")).to_csv("data.csv", index_label=name)
    table = read_table("data.csv")
    assert (table.names, table.row_labels[-1]) == (["a", "b"], "17b")
