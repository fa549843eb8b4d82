from itertools import product

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from partita import InputError, read_table

CODES = np.random.default_rng(0).integers(1, 5, (40, 6))


def lines(template, rows=CODES):
    return "".join(template.format(*row, id=at + 1) + "\n" for at, row in enumerate(rows))


def with_blanks(row, columns):
    cells = CODES.astype(object)
    cells[row, columns] = ""
    return cells


def as_numbers(cells):
    return np.where(cells == "", np.nan, cells).astype(float)


@given(
    row=st.integers(0, 39),
    columns=st.lists(st.integers(0, 5), min_size=1, max_size=5, unique=True),
    names=st.sampled_from(["", "  a  b  c  d  e  f\n"]),
)
def test_blanks_among_spaces_stop_until_widths_place_them(saved, row, columns, names):
    cells = with_blanks(row, columns)
    path = saved(names + lines("{:>3}" * 6, cells), "data.dat")
    with pytest.raises(InputError, match="--widths"):
        read_table(path)
    np.testing.assert_array_equal(read_table(path, widths="6x3").numbers(), as_numbers(cells))


@pytest.mark.parametrize(
    ("template", "widths"),
    [
        ("{:3}{:3}{:3}{:3}\n{:3}{:3}", "4x3/2x3"),
        ("{:3}{:3}{:3}{:3}{:3}\n{:3}", "5x3/3"),
        ("{id:03} {}{}{}{}{}{}", "4,6x1"),
        ("{id:03}{}{}{}{}{}{}", [3, 1, 1, 1, 1, 1, 1]),
        ("{}{}{}{}{}{}", "6x1"),
        ("{id:3}{}{}{}{}{}{}", "3,6x1"),
        ("{id:03}\t{}{}{}{}{}{}", "4,6x1"),
    ],
)
def test_wrapped_and_packed_lines_stop_until_widths_are_given(saved, template, widths):
    path = saved(lines(template), "data.dat")
    with pytest.raises(InputError, match="--widths"):
        read_table(path)
    np.testing.assert_array_equal(read_table(path, widths=widths).numbers(), CODES)


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_short_line_is_filled_only_under_names(saved, answers, separator):
    body = lines("{},{},{},{}\n{},{}").replace(",", separator)
    with pytest.raises(InputError, match="Line 2 has 2 cells where others have 4"):
        read_table(saved(body))
    table = read_table(saved("a,b,c\n1,2,1\n2,1\n1,1,2\n".replace(",", separator)))
    assert answers(table, "c") == ["1", None, "2"]


def test_identifiers_and_years_are_not_packed_answers(saved):
    assert read_table(saved(lines("10{id:03} 202{} {} {}"), "data.dat")).names == ["V2", "V3", "V4"]


@pytest.mark.parametrize(
    ("widths", "message"),
    [
        ("5x1", "Line 1 has 6 characters, but --widths covers 5"),
        ("6x1/6x1/6x1", "the last one has fewer"),
        ("6F1.0", "no width"),
        ("0", "no width"),
        ("999999x1", "the limit is"),
    ],
)
def test_wrong_widths_are_named(saved, widths, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(lines("{}" * 6)), widths=widths)


def test_new_rows_take_their_own_widths(saved, cli):
    cli("classes", saved(lines("{} " * 6), "a.dat"), "--k", 1, "--bootstrap", 0)
    cli("predict", 1, saved(lines("{}" * 6), "b.dat"), "--widths", "6x1", "--export", "out.csv")
    assert pd.read_csv("out.csv")["class"].tolist() == [1] * 40


@pytest.mark.parametrize("row", [0, 7])
def test_a_star_among_numbers_is_missing(saved, row):
    cells = with_blanks(row, [1])
    table = read_table(saved(lines("{:>3}" * 6, np.where(cells == "", "*", cells)), "data.dat"))
    np.testing.assert_array_equal(table.numbers(), as_numbers(cells))


@pytest.mark.parametrize("end", ["\x1a", "\r\n\x1a", "\r\n\x1a\r\n"])
def test_a_final_ctrl_z_is_no_answer(saved, answers, end):
    table = read_table(saved("a,b\r\nx,1\r\ny,2\r\nx,2" + end))
    assert (answers(table, "a"), answers(table, "b")) == (["x", "y", "x"], ["1", "2", "2"])


@pytest.mark.parametrize("encoding", ["utf-8", "UTF8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_is_no_part_of_a_name(saved, encoding):
    path = saved('\ufeff"a",b\n1,2\n2,1\n2,2\n', encoding=encoding)
    assert read_table(path, encoding=encoding).names == ["a", "b"]


@pytest.mark.parametrize(
    ("suffix", "shown_as"),
    [
        *product(["dta"], ["%td", "%tdnn/dd/CCYY", "%tm", "%tc", "%d"]),
        *product(["sav"], ["ADATE10", "DATETIME20", "MOYR8"]),
        *product(["xpt"], ["DATE9.", "DDMMYYP10.", "MONYY7."]),
    ],
)
def test_a_date_is_known_by_its_format_whatever_its_value(suffix, shown_as):
    frame = pd.DataFrame({"q": [1.0, 2, 1, 2], "seen": [21000, 21007, 21000, 9e15]})
    write = getattr(pyreadstat, "write_" + suffix.replace("xpt", "xport"))
    write(frame, f"s.{suffix}", variable_format={"seen": shown_as})
    table = read_table(f"s.{suffix}")
    assert table.names == ["q"]
    assert "Left out seen: dates" in " ".join(table.notes)


def patterns(name):
    frame = pd.DataFrame(product("xy", "uv", "pqr"), columns=["a", "b", "c"])
    return frame.assign(**{name: np.arange(12) ** 2 + 1})


DOUBTFUL = {
    "N": pd.DataFrame(np.random.default_rng(0).integers(10, 50, (400, 5)), columns=[*"OCEAN"]),
    "frequency": pd.DataFrame(CODES, columns=[*"abcde", "frequency"]),
    "Freq": patterns("Freq").drop(columns="c"),
    "count": patterns("count").rename(columns={"c": "subject"}),
    "_FREQ_": patterns("_FREQ_")[1:].reset_index(drop=True),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_name_alone_makes_neither_a_weight_nor_an_item(name):
    frame = DOUBTFUL[name]
    for options in ({}, {"columns": list(frame.columns[:2])}):
        with pytest.raises(InputError, match=f"--weight {name} .* --type {name}="):
            read_table(frame, **options)
    assert read_table(frame, weight=name).n == frame[name].sum()
    as_item = read_table(frame, type=f"{name}=continuous")
    assert (as_item.n, as_item.names[-1]) == (len(frame), name)
    assert read_table(frame, exclude=name).n == len(frame)


@pytest.mark.parametrize("command", ["classes", "table", "tree"])
def test_every_command_asks_about_frequencies(saved, cli, command):
    path = saved(DOUBTFUL["Freq"].to_csv(index=False))
    assert "--weight Freq" in cli(command, path, status=2).stderr


def test_a_complete_table_as_r_writes_it_is_weighted(saved, cli_json):
    frame = patterns("Freq")
    assert cli_json("table", saved(frame.to_csv()))["n"] == frame["Freq"].sum()


def test_rows_too_many_to_differ_by_chance_are_patterns():
    people = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (300, 5)), columns=[*"abcde"])
    frame = people.value_counts().reset_index()
    assert len(frame) < 3**5
    assert read_table(frame).n == 300


def test_sums_of_weights_are_no_item():
    with pytest.raises(InputError, match="--survey-weight"):
        read_table(patterns("Freq").assign(Freq=lambda frame: frame["Freq"] + 0.25))
    assert read_table(DOUBTFUL["N"] / 4).names == [*"OCEAN"]


def test_a_table_of_codes_asks_about_counts_of_any_name(saved, cli, cli_json):
    frame = pd.DataFrame(product([1, 2], repeat=4), columns=[*"abcd"]).assign(w=CODES[:16, 0])
    path = saved(frame.to_csv(index=False))
    assert "--weight w" in cli("table", path, status=2).stderr
    assert cli_json("table", path, "--weight", "w")["n"] == frame["w"].sum()


def test_tabs_count_as_spaces(saved):
    table = read_table(saved(lines("{}\t{} {}\t {} {} {}"), "data.dat"), separator="space")
    np.testing.assert_array_equal(table.numbers(), CODES)


def test_words_named_frequency_are_an_item():
    frame = pd.DataFrame({"a": [1, 2, 1, 2], "frequency": ["Never", "Often", "Often", "Never"]})
    assert read_table(frame).names == ["a", "frequency"]


@pytest.mark.parametrize(
    ("names", "template"),
    [
        ("a,b,c,d,e,f", "{},{},{},{}\n{},{}"),
        ("a,b,c,d,e,f", "{},{},{}\n{},{},{}"),
        ("a,b,c,d\ne,f", "{},{},{},{}\n{},{}"),
        ("id answers", "{id:03} {}{}{}{}{}{}"),
        ("id,answers", "{id},{}{}{}{}{}{}"),
        ("", "{}{}{} {}{}{}"),
    ],
)
def test_names_do_not_hide_wrapped_or_packed_lines(saved, names, template):
    with pytest.raises(InputError, match="--widths"):
        read_table(saved(f"{names}\n{lines(template)}", "data.dat"))


@pytest.mark.parametrize(("low", "high"), [(100, 1000), (150, 200), (10_000, 100_000)])
def test_measurements_of_one_length_are_not_packed(saved, low, high):
    values = np.random.default_rng(0).integers(low, high, (40, 2))
    table = read_table(saved("a b\n" + lines("{} {}", values), "data.dat"))
    np.testing.assert_array_equal(table.numbers(), values)


def test_a_column_of_counts_may_end_in_a_full_stop():
    assert read_table(patterns("Freq.")).n == patterns("n")["n"].sum()


@pytest.mark.parametrize("names", ["", "a\tb c\td e f\n"])
def test_tabs_among_spaces_need_no_option(saved, names):
    table = read_table(saved(names + lines("{}\t{} {}\t{} {} {}"), "data.dat"))
    np.testing.assert_array_equal(table.numbers(), CODES)
