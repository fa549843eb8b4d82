"""Figures and tables that go into a manuscript as they are."""

import csv
import io
import re
import shutil
import subprocess
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from matplotlib import image
from numpy.testing import assert_allclose

import partita
from partita.core.data.table import Variable
from partita.core.messages import option
from partita.report.assembly import documents
from partita.report.document import Column, Document, Table, tables
from partita.report.labels import label
from partita.report.plots.items import by_scale
from partita.report.render.csv import as_csv
from partita.report.render.latex_table import OWN_ARTICLE, PLAIN_ARTICLE, as_latex
from partita.report.render.manuscript import without_advice
from partita.report.render.terminal import plain_text
from tests.pictures import LONG, QUICK, layout_faults, ratings

PUPILS = Path(__file__).parents[2] / "examples" / "pupils.csv"


@pytest.fixture(scope="module")
def pupils():
    asked = {"covariates": "age", "outcomes": "mark,stays_on", "errors": "analytic"}
    items = "does_homework..often_late"
    return partita.select_classes(PUPILS, columns=items, k=3, bootstrap=0, **asked, **QUICK)[3]


def names(labels):
    return [each.get_text().replace("\n", " ") for each in labels]


def bars(ax, axis=0):
    """(classes, rows, 2) ends of the intervals."""
    return np.array([np.array(each.get_segments())[..., axis] for each in ax.collections])


def test_intervals_are_those_of_the_table_along_either_axis(pupils):
    errors = pupils.findings["standard_errors"].query("answer == 'yes'")
    expected = errors[["low", "high"]].to_numpy().reshape(7, 3, 2).transpose(1, 0, 2)
    assert_allclose(bars(pupils.plot_profiles()), expected)
    across = pupils.plot_profiles(item_axis="x", wording={"crams": "Crams, at the last minute"})
    assert_allclose(bars(across, 1), expected)
    assert names(across.get_xticklabels())[2:4] == ["asks_questions", "Crams, at the last minute"]
    assert layout_faults(across.figure) == []
    assert not pupils.plot_profiles(no_intervals=True).collections


@pytest.mark.parametrize("model", ["categorical", "ordinal"])
def test_one_class_has_the_textbook_error_of_a_mean_answer(model):
    frame = ratings(6, 4, missing=0).loc[:, lambda frame: frame.nunique() == 4]
    fit = partita.select_classes(frame, k=1, model=model, errors="analytic", bootstrap=0, **QUICK)
    means = fit.experiment.runs[0].outcome.artifacts["of_parameters"]["mean_answers"]
    assert_allclose([each["estimate"] + 1 for each in means], frame.mean(), atol=1e-4)
    assert_allclose([each["se"] for each in means], frame.sem(ddof=0), rtol=1e-3)


def test_each_scale_has_its_own_axis_and_nominal_answers_have_no_line():
    frame = ratings(6, 2, missing=0)
    frame[:4] = np.arange(1, 5)[:, None]
    frame["income"] = frame.pop("q0") * 1000 + np.random.default_rng(0).normal(0, 900, len(frame))
    frame["pet"] = frame.pop("q1").map({1: "cat", 2: "dog", 3: "fish", 4: "cat"})
    asked = {"reverse": "q2", "errors": "analytic", "bootstrap": 0}
    fit = partita.select_classes(frame, k=2, **asked, **QUICK)[2]
    standard, shares = fit.plot_profiles().axes
    assert names(standard.get_yticklabels()) == ["q2 (−)", "q3", "q4", "q5", "income"]
    assert names(shares.get_yticklabels()) == ["pet: cat", "pet: dog", "pet: fish"]
    assert {line.get_linestyle() for line in shares.lines} == {"None"}

    money, rated, _ = fit.plot_profiles(raw_scale=True).axes
    weights = fit.posteriors.to_numpy()
    expected = weights.T @ frame.income / weights.sum(axis=0)
    assert_allclose([line.get_xdata()[0] for line in money.lines], expected, rtol=1e-3)
    assert_allclose(bars(rated).mean(axis=2), [line.get_xdata() for line in rated.lines], atol=1e-6)


def test_codes_share_a_scale_only_where_an_answer_merely_went_unused():
    def scales(*answers):
        items = [Variable(name="", kind="ordinal", categories=tuple(each)) for each in answers]
        return sorted(map("".join, by_scale(items)))

    assert scales("12345", "12345", "1234") == ["12345"]
    assert scales("12345", "12345", "123") == ["123", "12345"]
    assert scales("1234", "123", "123") == ["123", "1234"]
    assert scales("abcde", "abc", "abc", "ab") == ["ab", "abcde"]


def test_black_and_white_has_no_colour(pupils, tree):
    for result in pupils, tree:
        for name in set(result.plots) - {"splits", "missing", "power", "consensus"}:
            figure, file = result.plot(name, black_and_white=True).figure, io.BytesIO()
            figure.savefig(file, dpi=30)
            pixels = image.imread(io.BytesIO(file.getvalue()))[..., :3]
            assert np.ptp(pixels, axis=2).max() < 0.01, name
    assert pupils.plot_profiles().lines[0].get_color() == "#3f90da"


def test_a_binary_item_has_one_row_in_tables_and_two_in_frames(pupils):
    (document,) = documents(pupils._subject())
    of_answers = [table for table in tables(document.entries) if "answer" in table.headers]
    assert len(of_answers) == 4
    for table in of_answers:
        rows = list(csv.reader(io.StringIO(as_csv(table))))[1:]
        assert {row[1] for row in rows} - {"share", "mean"} == {"yes"}
        assert all(row[0] for row in rows if row[1] != "share")
    assert len(pupils.profiles) == 14
    assert len(pupils.outcomes.loc["stays_on"]) == 6
    assert names(pupils.plot_outcomes().axes[1].get_yticklabels()) == ["yes", "yes, adjusted"]


def test_the_command_draws_as_asked(cli):
    fit = "classes", PUPILS, "--columns", "does_homework..crams", "--k", "2", "--bootstrap", "0"
    assert "--raw-scale needs --plots" in cli(*fit, "--raw-scale", status=2).stderr
    cli(*fit, "--starts", "4")
    assert "Did you mean 'crams'" in cli("report", "--wording", "cram=x", status=2).stderr
    asked = "--wording", "crams=Crams, a lot", "--item-axis", "x", "--black-and-white"
    cli("report", "--plots", "figures", "--plot-format", "svg", *asked)
    drawn = Path("figures/profiles.svg").read_text(encoding="utf-8")
    assert "Crams, a lot" in drawn
    assert "#3f90da" not in drawn


def test_advice_goes_and_facts_stay():
    lines = [f"For one unit of age; else say {option('type')}. Add {option('k', 2)}. Of 0.5 only."]
    lines += ["`partita show 1` has all.", "My --item: kept"]
    assert without_advice(lines) == ["For one unit of age. Of 0.5 only.", "My --item: kept"]


@pytest.mark.parametrize("length", range(1, 9))
def test_a_mark_stays_with_its_item(length):
    members = ", ".join(f"{'x' * length}{at} (−)" for at in range(40))
    table = Table("", [Column("cluster"), Column("members")], [["1", members]])
    for text in plain_text(Document("", lead=[table])), label(members, 20, 99):
        assert text.count(" (−)") == 40
        assert not re.search(r"^\s*\(−\)", text, re.MULTILINE)
    assert as_latex(table).count("~($-$)") == 40


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="no pdflatex on PATH")
@pytest.mark.parametrize("room", [PLAIN_ARTICLE, OWN_ARTICLE])
def test_wide_long_and_greek_tables_fit_the_page(tmp_path, room):
    greek = "Άγχος και ΣΤΡΕΣ αβγδεζηθικλμνξοπρςστυφχψω ΐ"
    columns = [Column(greek), Column("wording"), *(Column(f"Class name {c}", 2) for c in range(12))]
    row = ["A_VERY_LONG_NAME_" * 4, f"{LONG[0]} {greek}", *[-12345.678] * 12]
    body = [as_latex(Table(greek, columns, [row] * n, [greek]), room) for n in (1, 8, 60)]
    head = r"\documentclass{article}\usepackage{array,booktabs,graphicx,longtable}\begin{document}"
    if room == OWN_ARTICLE:
        head = (files("partita.report") / "templates" / "document.tex").read_text(encoding="utf-8")
    (tmp_path / "a.tex").write_text("\n".join([head, *body, r"\end{document}"]), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "a.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall("Overfull.*|Float too large.*", done.stdout)
