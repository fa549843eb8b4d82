"""The page: what it says, what it keeps back, and how it is made from the store."""

import re
import shlex
from dataclasses import replace
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import partita
from partita.api.sweeps import Sweep
from partita.report.bibliography import WORKS
from partita.report.render import html as pages
from tests.pictures import HOSTILE, QUICK, Page, ratings

FAST = "--k", "1-3", "--starts", 4, "--bootstrap", 0
INDEX = """
from dataclasses import dataclass
import partita

@dataclass(frozen=True)
class Odd(partita.Index):
    name = "oddness"
    better = "higher"

    def of_fit(self, fit):
        return 1234.5 + fit.k

    def of_tree(self, tree):
        return tree.by_level(tree.stat * 0 + 4321.0)

@partita.hookimpl
def partita_indices():
    return [Odd]
"""


@pytest.fixture
def undrawn(monkeypatch):
    """For tests of the words alone, which are then far quicker."""
    monkeypatch.setattr(pages, "MOST_PARTS_DRAWN", 0)


def test_the_answer_comes_first_and_names_stay_text(study, tmp_path):
    page = Page(study.report(tmp_path / "page.html"))
    order = [*study.reasons, "Class profiles", "Fit, separation", "References", "select_classes("]
    places = [page.text.index(words) for words in order]
    assert places == sorted(places)
    assert set(page.pictures) == set(study.plots)
    assert page.tags.count("script") == 1
    assert "<b>totalmente" not in page.source
    assert all(name in page.text for name in HOSTILE)
    assert set(HOSTILE) <= set(page.words_in("profiles"))
    assert '"\'=1+1"' in next(f["data-csv"] for n, f in page.figures.items() if "by class" in n)


@pytest.mark.usefixtures("undrawn")
def test_the_methods_follow_the_settings_and_cite_what_they_list(cli, survey):
    cli(
        "classes",
        survey,
        "--k",
        "2,3,5",
        "--starts",
        7,
        "--bootstrap",
        3,
        "--seed",
        11,
        "--report",
        "a.html",
    )
    cli("classes", survey, *FAST, "--report", "b.html")
    cli("tree", survey, "--coefficient", "spearman", "--criterion", "vl", "--set", "xi=0.25",
        "--permutations", 29, "--bootstrap", 12, "--report", "c.html")  # fmt: skip
    cli("table", survey, "--columns", "q0,q1", "--report", "d.html")
    said = {
        "a": ["2, 3 and 5 classes", "7 random starts", "3 bootstrap resamples", "seed 11"],
        "b": ["200 cases on 1 binary and 5 ordinal variables", "1 to 3 classes", "4 random starts"],
        "c": ["Spearman", "xi = 0.25", "29 random tables", "12 resamples"],
        "d": ["independence in the 2 × 4 table"],
    }
    for name, phrases in said.items():
        text = Page(Path(f"{name}.html")).text
        paragraph, references = text.rpartition("The data were")[2].split("References")
        assert [each for each in phrases if each not in paragraph] == []
        cited = re.findall(r"([A-Z][\w-]+)(?: & \w+| et al\.)?, (\d{4})", paragraph)
        listed = re.findall(r"^([\w-]+), .*?\((\d{4})\)", references, re.MULTILINE)
        assert set(cited) == set(listed) != set()
        assert ("bootstrap" in paragraph) == (name in "ac")


def test_each_work_is_cited_by_its_first_author_and_year():
    for words, work in WORKS.items():
        assert work.startswith(re.split(r",| &| et", words)[0] + ",")
        assert f"({words[-4:]})" in work


@pytest.mark.usefixtures("undrawn")
@pytest.mark.parametrize(
    "words",
    [
        ["classes", *FAST, "--missing", -9, "--missing", 4, "--reverse", "q1", "--where", "q0 < 2"],
        [
            "tree",
            "--criterion",
            "vl",
            "--set",
            "xi=0:1:0.5",
            "--exclude",
            "q2",
            "--permutations",
            0,
        ],
        ["table", "--columns", "q0..q2", "--model", "q0*q1 + q2", "--model", "independence"],
    ],
)
def test_the_command_in_the_page_gives_the_same_runs(cli_json, survey, monkeypatch, words):
    monkeypatch.chdir(survey.parent)
    first = cli_json(words[0], survey, *words[1:], "--report", "page.html")
    (command,) = Page(Path("page.html")).commands
    assert cli_json(*shlex.split(command)[1:])["runs"] == first["runs"]


@pytest.mark.usefixtures("undrawn")
def test_options_that_no_command_takes_give_a_python_call(survey, monkeypatch):
    monkeypatch.chdir(survey.parent)
    first = partita.select_classes(
        survey, k=range(1, 3), type={"q0": "nominal"}, bootstrap=0, starts=4
    )
    (call,) = Page(first.report("page.html")).commands
    assert list(eval(call).table.index) == list(first.table.index)


@pytest.mark.parametrize(
    "words",
    [["classes", *FAST], ["tree", "--of", "observations", "--criterion", "average,ward"]],
)
def test_no_identifier_or_folder_is_in_the_page_or_its_pictures(cli, survey, words):
    cli(words[0], survey, *words[1:], "--report", "page.html")
    page = Page(Path("page.html"))
    assert len(page.pictures) > 3
    assert not re.search("SECRET|private-folder", page.source + "".join(page.pictures.values()))


def test_rows_are_named_on_request(cli):
    counts = pd.DataFrame({"tea": [30, 11, 9], "milk": [12, 25, 40]}, ["North", "South", "East"])
    counts.to_csv("counts.csv", index_label="region")
    assert "--row-names" in cli("table", "counts.csv", "--report", "a.html").stderr
    cli("report", "--row-names", "-o", "b.html")
    plain, named = Page(Path("a.html")), Page(Path("b.html"))
    assert "North" not in plain.source + plain.pictures["mosaic"]
    assert "North" in named.text
    assert "North" in named.words_in("mosaic")


def test_a_cell_of_one_respondent_in_many_ways_is_not_shown(cli, survey):
    cli("table", survey, "--columns", "q0..q3", "--model", "independence", "--report", "page.html")
    page = Page(Path("page.html"))
    assert not any("residuals" in name for name in page.figures)
    assert any("summed over q2 and q3" in line for line in page.words_in("mosaic"))


@pytest.mark.parametrize("errors", [None, "analytic"])
def test_a_class_of_one_does_not_show_its_answers(errors):
    crowd = ratings(12, 1, 60, missing=0).clip(2, 3)
    frame = pd.concat([crowd, crowd[:1] * 0 + 4], ignore_index=True)
    fit = partita.select_classes(frame, k=2, bootstrap=0, errors=errors, no_store=True)[2]
    assert fit.labels.tolist() == [1] * 60 + [2]
    page = Page(fit.report("page.html"))
    sheet = next(each["data-csv"] for name, each in page.figures.items() if "by class" in name)
    assert pd.read_csv(StringIO(sheet))["2"].isna().all()
    assert not any("standard errors" in name for name in page.figures)
    for row_names in False, True:
        for ax in fit.plot_profiles(row_names=row_names).figure.axes:
            assert np.isnan(ax.lines[1].get_xdata()).all()


def test_the_store_gives_the_same_page_and_says_what_needs_the_file(cli, survey):
    cli("classes", survey, *FAST, "--report", "first.html")
    cli("report")
    assert Path("partita-1.html").read_bytes() == Path("first.html").read_bytes()
    whole, moved = Page(Path("first.html")), survey.rename("moved.csv")
    cli("report", 1, "-o", "gone.html")
    gone = Page(Path("gone.html"))
    assert set(whole.pictures) - set(gone.pictures) == {"components", "likert", "missing"}
    assert gone.text.count("The file survey.csv is gone.") == 3
    assert "private-folder" not in gone.source
    survey.write_text("".join(moved.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(partita.InputError, match="changed: there were 200 rows"):
        Sweep(partita.Store().experiment(1)).plot_likert()
    assert "has changed" in cli("report", "--data", survey, status=2).stderr
    cli("report", "--data", moved, "--run", 3, "-o", "moved.html")
    again = Page(Path("moved.html"))
    assert again.pictures["likert"] == whole.pictures["likert"]
    assert "Run 3 is shown as asked" in again.text


def test_an_outside_index_appears_by_itself(cli, survey):
    Path("odd.py").write_text(INDEX)
    cli("classes", survey, *FAST, "--plugin", "odd.py", "--report", "classes.html")
    page = Page(Path("classes.html"))
    assert "1237.5" in page.text
    assert "oddness" in page.words_in("fit")
    cli(
        "tree",
        survey,
        "--criterion",
        "vl",
        "--set",
        "xi=0,1",
        "--k",
        2,
        "--permutations",
        0,
        "--plugin",
        "odd.py",
    )
    Path("odd.py").write_text("raise SystemExit('a changed file must not be run')")
    cli("report", "-o", "tree.html")
    page = Page(Path("tree.html"))
    assert "4321" in page.text
    assert "oddness" in page.words_in("levels")
    assert "oddness" in page.words_in("sweep")


@pytest.mark.usefixtures("undrawn")
def test_a_sweep_has_a_chapter_for_each_analysis_of_one_file(survey):
    entries = [
        {"analysis": "classes", "k": "1-2", "bootstrap": 0, "starts": 4},
        {"analysis": "tree", "permutations": 0},
        {"analysis": "tree", "of": "observations", "permutations": 0},
    ]
    done = partita.sweep({"data": [{"file": str(survey), **each} for each in entries]})
    page = Page(done.report("page.html"))
    assert [command.split()[1] for command in page.commands] == ["classes", "tree", "tree"]
    assert "runs over k" not in page.text
    assert re.search(r"2 classes.*One scale of 6 variables.*clusters of observations", page.text)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--report", "survey.csv"], "ends in .html"),
        (["--report", "nowhere/page.html"], "there is no folder"),
        (["--plots", "private-folder/survey.csv"], "a file, not a folder"),
        (["--plots", "out", "--plot-format", "jpg"], "no plot format 'jpg'"),
        (["--plot-format", "svg"], "needs --plots"),
    ],
)
def test_a_bad_target_is_refused_before_any_work(cli, survey, words, message):
    assert message in cli("classes", survey, *words, status=2).stderr
    assert not Path("partita.db").exists()


def test_a_notebook_shows_the_answer_a_picture_and_tables(study, tree):
    table = partita.analyse_table(ratings(2, 2), no_store=True)
    pictures = {"fit": study, "profiles": study[2], "dendrogram": tree, "mosaic": table}
    for name, result in pictures.items():
        shown = Page(result._repr_html_())
        assert list(shown.pictures) == [name]
        assert "table" in shown.tags
        assert "script" not in shown.tags
    assert study.reasons[0] in Page(study._repr_html_()).text


def test_a_notebook_says_what_a_sweep_would_do_and_whether_a_run_repeats(survey):
    study = {"analysis": "tree", "data": str(survey), "criterion": "average", "permutations": 0}
    assert (
        "1 run: 0 stored, 1 to do." in Page(partita.sweep(study, dry_run=True)._repr_html_()).text
    )
    repeated = partita.rerun(partita.sweep(study).recommended.id)
    assert repr(repeated).startswith("Reproduced")
    failed = replace(repeated, differences={1: ["<script>"]})
    assert "Run 1: <script>." in Page(failed._repr_html_()).text


@pytest.mark.usefixtures("undrawn")
def test_a_study_with_no_sound_fit_has_a_page():
    found = partita.select_classes((ratings(4, 3, missing=0) > 2) * 1, k=3, bootstrap=0, **QUICK)
    assert "No number of classes is recommended" in Page(found.report("page.html")).text


@pytest.mark.usefixtures("undrawn")
def test_the_methods_say_that_overlapping_classes_were_charged():
    data = partita.simulate(k=3, n=1500, items=6, separation=0.3)[0]
    found = partita.select_classes(data, k="2-3", bootstrap=0, **QUICK)
    assert found.table.entropy.max() < 0.6
    text = Page(found.report("page.html")).text
    assert "Its classes overlap" in text
    assert "was charged ICL's penalty" in text


@pytest.mark.usefixtures("undrawn")
def test_the_methods_know_a_table_of_counts_and_a_tie_among_trees():
    counts = partita.simulate("counts", separation=0.9)[0]
    found = partita.cluster_variables(
        counts, criterion="average,complete", k=4, permutations=0, no_store=True
    )
    text = Page(found.report("page.html")).text
    assert "a table of counts with 30 rows and 16 columns" in text
    assert "with 4 clusters; it was one of 2 with the highest modularity" in text


@pytest.mark.usefixtures("undrawn")
def test_other_numbers_of_classes_do_not_count_against_a_partition():
    found = partita.select_classes(ratings(6, 2, 200), k="1-3", seed=[1, 2], bootstrap=0, **QUICK)
    said = "All 2 runs with k = 2 over seed give the same partition."
    assert said in Page(found.report("page.html")).text
