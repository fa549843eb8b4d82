from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway

import partita


@pytest.fixture
def pupils():
    rng = np.random.default_rng(0)
    school = rng.integers(12, size=300)
    frame = pd.DataFrame({"mark": rng.normal(school / 4), "likes": rng.integers(1, 4, 300)})
    frame["side"] = np.where(frame["mark"] > 1, "left", "right")
    frame = frame.mask(rng.random(frame.shape) < 0.1).assign(school=school, sure=[1, 2] * 150)
    frame.to_csv("pupils.csv", index=False)
    return frame


def icc_from_f(values, groups):
    parts = [part for _, part in values.dropna().groupby(groups)]
    sizes, f = np.array([len(part) for part in parts]), f_oneway(*parts).statistic
    usual = (sizes.sum() - (sizes**2).sum() / sizes.sum()) / (len(sizes) - 1)
    return (f - 1) / (f + usual - 1)


def test_icc_follows_from_the_f_ratio(pupils):
    icc = partita.inspect(pupils, group="school").columns["icc"]
    pupils["side"] = pupils["side"].map({"left": 0, "right": 1})
    for name in ["mark", "likes", "side"]:
        assert icc[name] == pytest.approx(icc_from_f(pupils[name], pupils["school"]))


def test_frequencies_count_as_repeated_rows(pupils):
    repeated = pupils.loc[pupils.index.repeat(pupils["sure"])].reset_index(drop=True)
    weighted = partita.inspect(pupils, group="school", weight="sure").columns
    expected = partita.inspect(repeated, group="school", exclude="sure").columns
    pd.testing.assert_frame_equal(weighted, expected)


def test_json_counts_answers_gaps_and_patterns(pupils, cli_json):
    found = cli_json("inspect", "pupils.csv")
    assert [each["missing"] for each in found["columns"]] == pytest.approx(
        list(pupils.isna().mean())
    )
    assert found["columns"][1]["counts"] == list(pupils["likes"].value_counts().sort_index())
    expected = Counter(tuple(pupils.columns[row]) for row in pupils.isna().to_numpy())
    assert {tuple(each["columns"]): each["n"] for each in found["missing_patterns"]} == expected


def test_the_terminal_view_fits_and_shows_text_as_text(pupils, cli):
    pupils.replace("left", "[red]\x1b[31mleft").to_csv("pupils.csv", index=False)
    shown = cli("inspect", "pupils.csv", "--group", "school", "--encoding", "utf-8").stdout
    assert max(map(len, shown.splitlines())) <= 80
    assert "[red]" in shown
    assert "\x1b" not in shown


def test_a_group_for_each_row_is_refused(pupils):
    with pytest.raises(partita.InputError, match="more respondents than groups"):
        partita.inspect(pupils.assign(key=range(300)), group="key")


def test_a_notebook_shows_text_as_text():
    page = partita.inspect(pd.DataFrame({"q": ["<b>x</b>", "y", "y", None] * 3, "r": [1, 2] * 6}))
    assert "&lt;b&gt;x&lt;/b&gt; (3)" in page._repr_html_()
