"""`partita table` and `analyse_table`, from the file to the answer."""

import json
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy.stats import chi2_contingency, fisher_exact
from scipy.stats.contingency import association

import partita
from partita.api.tables import analyse_table
from partita.core.contingency.fitted_cells import cells_of
from partita.core.contingency.plan import TablePlan

COUNTS = np.array([[12, 5, 9], [7, 15, 9]])
LONG = pd.DataFrame(
    [(g, a, COUNTS[i, j]) for i, g in enumerate(["f", "m"]) for j, a in enumerate("xyz")],
    columns=["sex", "vote", "cases"],
)
ROWS = LONG.loc[LONG.index.repeat(LONG.cases), ["sex", "vote"]].reset_index(drop=True)


def written(content):
    Path("data.csv").write_text(
        content if isinstance(content, str) else content.to_csv(index=False)
    )
    return "data.csv"


def metrics(data, **options):
    return analyse_table(data, no_store=True, **options).recommended.metrics


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "reference" / "hierarchies.json").read_text())


def test_loglinear_reference(shared, reference, cli_json):
    path, cases = shared / "data" / "ucb_admissions.csv", reference["loglinear"]["models"].values()
    formulas = [" + ".join("*".join(term) for term in case["margins"]) for case in cases]
    runs = cli_json("table", path, "--weight", "count", "--model", ",".join(formulas))["runs"]
    frame = pd.read_csv(path)
    for run, case in zip(runs, cases, strict=True):
        found = [run["metrics"][name] for name in ("g2", "chi2", "df")]
        assert_allclose(found, [case["G2"], case["X2"], case["df"]], rtol=1e-9)
        ways = zip(run["ways"], run["categories"], strict=True)
        cells = tuple(frame[way].map(labels.index) for way, labels in ways)
        assert_allclose(np.array(run["fitted"])[cells], case["fitted"], rtol=1e-9)


def test_chi_square_reference(shared, reference, cli_json):
    case = reference["chi_square"]
    answer = cli_json("table", shared / "data" / case["file"])
    (run,) = answer["runs"]
    found = [run["metrics"][name] for name in ("chi2", "df", "p_value")]
    assert_allclose(found, [case["X2"], case["df"], case["p"]], rtol=1e-9)
    assert_allclose(run["adjusted_residuals"], case["adjusted_residuals"], rtol=1e-9)
    assert answer["n"] == 592


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (ROWS, {}),
        (ROWS.assign(wave=1), {}),
        (ROWS.assign(other=np.arange(57) % 2), {"model": "sex + vote"}),
        (pd.concat([ROWS, pd.DataFrame({"sex": ["f", "d"]})], ignore_index=True), {}),
        (LONG, {"weight": "cases"}),
        (COUNTS, {}),
        (pd.crosstab(ROWS.sex, ROWS.vote), {}),
        (pd.crosstab(ROWS.sex, ROWS.vote, margins=True), {}),
        (pd.crosstab((ROWS.sex == "m") * 1, ROWS.vote), {}),
        (",x,y,z\nf,12,5,9\nm,7,15,9\n", {}),
        ("sex,x,y,z,w\nf,12,5,9,0\nd,0,0,0,0\nm,7,15,9,0\n", {}),
        ("sex;x;y;z;Total\nf;12;5;9;26\nm;7;15;9;31\nTotal;19;20;18;57\n", {}),
        ("dose,x,y,z\n1,12,5,9\n2,7,15,9\n", {"id": "dose"}),
        ("x,y,z\n12,5,9\n7,15,9\n", {"layout": "counts"}),
    ],
)
def test_every_layout_gives_the_same_test(data, options):
    found = metrics(written(data) if isinstance(data, str) else data, **options)
    expected = chi2_contingency(COUNTS)
    assert_allclose([found["chi2"], found["p_value"], found["df"]], expected[:3])
    assert found["cramers_v"] == pytest.approx(association(COUNTS))


@given(
    arrays(
        np.int64,
        st.tuples(st.integers(2, 12), st.integers(2, 3)),
        elements=st.integers(0, 9) | st.sampled_from([50, 99, 999]),
    )
)
def test_no_rule_of_the_reader_changes_a_table_of_counts(counts):
    assume(counts.any(axis=0).all() and counts.any(axis=1).all())
    frame = pd.DataFrame(counts, [f"group {at}" for at in range(len(counts))]).add_prefix("c")
    table = partita.read_table(written(frame.to_csv()), keep="constant,codes")
    (spec,) = TablePlan().grid(table, None)
    assert_allclose(spec.crosstab(table).counts, counts)


def test_a_small_fourfold_table(cli):
    found = metrics(np.array([[3, 1], [1, 3]]))
    assert found["fisher_p_value"] == pytest.approx(fisher_exact([[3, 1], [1, 3]]).pvalue)
    assert found["odds_ratio"] == 9
    shown = cli("table", written("poured,milk,tea\n[b]milk,3,1\ntea,1,3\n")).stdout
    assert "no evidence" in shown
    assert "[b]milk" in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_unequal_survey_weights_shrink_the_sample():
    weights = np.where(np.arange(57) % 3, 1.0, 4.0)
    found = metrics(ROWS.assign(w=weights), survey_weight="w")
    weighted = pd.crosstab(ROWS.sex, ROWS.vote, weights, aggfunc="sum")
    shrink = weights.sum() / (weights**2).sum()
    assert found["chi2"] == pytest.approx(chi2_contingency(weighted).statistic * shrink)
    assert "fisher_p_value" not in found


def three_ways():
    rng = np.random.default_rng(0)
    b = rng.integers(0, 3, 900)
    return pd.DataFrame(
        {"a": rng.random(900) < 0.2 + b / 4, "b": b, "c": rng.random(900) < 0.7 - b / 5}
    )


def test_search_comparisons_and_export(cli):
    study = analyse_table(three_ways())
    small, large = study["b*c + a*b"], study[".^2"]
    assert study.recommended.formula == small.formula == "a*b + b*c"
    test = study.comparisons.set_index(["smaller", "larger"]).loc[small.run.id, large.run.id]
    assert (test.adds, test.df) == ("a*c", 1)
    assert test.g2 == pytest.approx(small.metrics["g2"] - large.metrics["g2"])
    assert "a and c are independent given b" in repr(study)
    assert "a*b + b*c" in cli("table", written(three_ways()), "--export", "cells.csv").stdout
    assert_allclose(pd.read_csv("cells.csv").fitted, small.cells.fitted)


def test_the_store_keeps_no_row_names_and_no_thin_cells(cli, cli_json):
    cli("table", written("name,x,y\nAdelheid,30,4\nBartholomew,8,9\n"), "--layout", "counts")
    thin = cli_json("table", written(pd.concat([ROWS, pd.DataFrame([{"sex": "d", "vote": "x"}])])))
    assert thin["runs"][0]["observed"][0] == [1, 0, 0]
    store = partita.Store()
    assert cells_of(store.run(1)).categories == [["row 1", "row 2"], ["x", "y"]]
    assert set(store.run(2).outcome.artifacts) == {"ways", "shape"}
    assert "Adelheid" not in "".join(sqlite3.connect("partita.db").iterdump())
    assert "keeps no cells" in cli("show", 2).stdout
    cli("rerun", 2)


WIDE = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (50, 14))).add_prefix("q")


@pytest.mark.parametrize(
    ("content", "words", "message"),
    [
        (LONG, [], "--weight cases"),
        ("dose,x,y\n1,3,4\n2,5,1\n", [], "--id dose"),
        ("case,x,y\nyes,3,4\nno,5,1\n", [], "--layout counts"),
        ("g,x,y\na,3,\nb,5,1\nc,2,4\n", [], "row 'a' of column 'y' is blank"),
        ("g,x,y\na,0.3,0.7\nb,0.5,0.5\n", [], "0.3, which is no count"),
        ("g,x,y\na,0,0\nb,5,1\n", [], "two rows and two columns"),
        ("g,x,y,z,u,v\na,130,41,7,k,p\nb,52,17,70,k,q\nc,9,80,33,m,p\n", [], "--exclude u,v"),
        (ROWS.assign(age=np.linspace(18, 80, 57)), [], "'age' holds measurements"),
        (ROWS, ["--columns", "sex"], "needs two variables"),
        (ROWS, ["--model", "sex*vot"], "Did you mean 'vote'"),
        (ROWS, ["--layout", "wide"], "rows, counts"),
        (WIDE, [], "more than 1,000,000 cells"),
        (WIDE, ["--columns", "q0..q8"], "up to 8 variables"),
        (WIDE, ["--columns", "q0..q9", "--model", ".^3"], "too large to iterate"),
    ],
)
def test_bad_input_is_named_and_nothing_is_stored(cli, content, words, message):
    assert message in " ".join(cli("table", written(content), *words, status=2).stderr.split())
    assert not Path("partita.db").exists()


def test_a_column_of_remarks_beside_counts_is_left_out():
    counts = pd.DataFrame({"g": ["a", "b", "c"], "x": [130, 52, 9], "y": [41, 17, 80]})
    remarked = analyse_table(counts.assign(remark=["ok", "ok", "late"]))
    assert remarked.recommended.run.metrics == analyse_table(counts).recommended.run.metrics


def test_the_best_run_is_chosen_among_models_of_the_same_ways():
    small = analyse_table(three_ways(), model="a + b, a*b").recommended
    whole = analyse_table(three_ways()).recommended
    assert small.metrics["bic"] < whole.metrics["bic"]
    assert partita.Store().runs(best="bic")["id"].tolist() == [small.run.id, whole.run.id]


LONG = "a,b,w\nx,u,10\nx,v,2\ny,u,3\ny,v,9\n"


@pytest.mark.parametrize(
    "totals",
    [
        "Total,u,13\nTotal,v,11\n",
        "Total,Total,24\n",
        "Sum,u,13\nSum,v,11\nx,Sum,12\ny,Sum,12\nSum,Sum,24\n",
    ],
)
def test_totals_of_a_long_table_are_not_counted(totals):
    assert metrics(written(LONG + totals), weight="w") == metrics(written(LONG), weight="w")


def test_an_answer_named_all_is_counted():
    assert metrics(written(LONG + "All,u,11\nAll,v,13\n"), weight="w")["counted"] == 48


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("g,yes,no\nmen,40%,60%\nwomen,30%,70%\n", {}, "percentages"),
        ("a,b,w\nx,u,40%\nx,v,10%\ny,u,20%\ny,v,30%\n", {"weight": "w"}, "percentages"),
        ("a,b,w\nx,u,10\nx,v,2\ny,u,3\n", {}, "--weight w"),
        ("w,a,b\n10,x,u\n2,x,v\n3,y,u\n7,y,v\n", {}, "--weight w"),
    ],
)
def test_no_test_is_made_of_the_wrong_counts(text, options, words):
    with pytest.raises(partita.InputError, match=words):
        metrics(written(text), **options)


def test_totals_of_a_column_that_is_summed_over_are_not_counted():
    parts = {"f": [4, 1, 1, 5], "m": [6, 1, 2, 4], "Total": [10, 2, 3, 9]}
    cells = {"a": list("xxyy"), "b": list("uvuv")}
    long = pd.concat(pd.DataFrame(cells | {"sex": sex, "w": w}) for sex, w in parts.items())
    found = metrics(long.reset_index(drop=True), weight="w", columns="a,b")
    assert found == metrics(written(LONG), weight="w")
