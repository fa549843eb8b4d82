"""One document, the same in every rendering."""

import html
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import partita.report
from partita.report.assembly import documents
from partita.report.bibliography import WORKS
from partita.report.document import Cell, Column, Detail, Document, Remarks, Table, tables
from partita.report.render.html import notebook_html
from partita.report.render.json import experiment_json
from partita.report.render.latex import document_latex
from partita.report.render.terminal import plain_text

CITATION = re.compile(r"[A-ZÀ-Þ][\w-]+(?: & [A-ZÀ-Þ][\w-]+| et al\.)?, (?:19|20)\d\d\b")


def test_a_table_formats_its_values_by_column_and_by_cell():
    columns = [Column("item"), Column("class", "ab".__getitem__, is_label=True), Column("x", 2)]
    rows = [["i", 0, -0.001], ["i", 1, Cell(1234.56, 0)], ["j", None, None], ["j", 1, "failed"]]
    assert Table("", columns, rows, nested=1).texts() == [
        ["i", "a", "0.00"],
        ["", "b", "1235"],
        ["j", "", "–"],
        ["", "b", "failed"],
    ]


def test_the_short_form_has_what_stands_in_for_a_detail():
    table = Table("Long", [Column("n", 0)], [[101], [102], [103]])
    entries = [Detail(table, table.first(2)), Detail(Remarks("Aside", ["Only in full."]))]
    document = Document("Answer", lead=[*entries, Table("Empty", [], [])])
    short = plain_text(document)
    assert "102" in short
    assert "first 2 of 3 rows" in short
    assert not re.search("103|Aside|Empty", short)
    for full in plain_text(document, full=True), notebook_html([document]):
        assert re.search("103.*Only in full", full, re.DOTALL)
        assert not re.search("first 2|Empty", full)


def test_every_rendering_begins_with_the_answer(study, tmp_path):
    subject = study._subject()
    (document,) = documents(subject)
    assert document.headline == f"Evidence of classes. Recommended: {study.recommended.k} classes"

    def words(markup):
        return html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", markup, flags=re.S)).strip()

    page = study.report(tmp_path / "page.html").read_text(encoding="utf-8")
    for shown in (
        plain_text(document),
        repr(study),
        words(study._repr_html_()),
        words(page.partition("<article")[2].partition(">")[2]),
        document_latex([(document, {})]).partition(r"\section*{")[2],
        json.dumps(experiment_json(subject)).removeprefix('{"headline": "'),
    ):
        assert shown.startswith(document.headline)


def test_tables_hold_the_values_unrounded(study):
    (document,) = documents(study._subject())
    fit = next(table for table in tables(document.entries) if table.title == "Enumeration")
    at = fit.headers.index("BIC")
    assert [row[at].value for row in fit.rows] == study.table["bic"].tolist()


def test_the_bibliography_has_just_the_works_that_are_cited():
    sources = [
        re.sub(r'"\s*\n\s*f?"', "", path.read_text(encoding="utf-8"))
        for path in Path(partita.report.__file__).parent.rglob("*.py")
        if path.name not in ("bibliography.py", "palette.py")
    ]
    assert set(CITATION.findall(" ".join(sources))) == set(WORKS)


def test_latex_has_every_figure_and_compiles(tmp_path, survey):
    study = partita.select_classes(survey, k="1-2", bootstrap=0, starts=4, no_store=True)
    text = study.report(tmp_path / "50% of a_b.tex").read_text(encoding="utf-8")
    figures = [tmp_path / path for path in re.findall(r"\\includegraphics\[.*?\]\{(.*?)\}", text)]
    assert sorted(path.stem for path in figures if path.is_file()) == sorted(study.plots)
    assert WORKS["Goodman, 1974"].partition(" Biometrika")[0] in text
    if shutil.which("pdflatex") is None:
        pytest.skip("no pdflatex on PATH")
    (tmp_path / "copy.tex").write_text(text, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "copy.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("assembly render.terminal render.json", "matplotlib jinja2 pandas numba"),
        ("classes.builder", "matplotlib jinja2"),
    ],
)
def test_the_terminal_loads_only_what_it_needs(modules, unwanted):
    imports = ", ".join(f"partita.report.{name}" for name in modules.split())
    code = f"import sys, {imports}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(unwanted.split()).isdisjoint(loaded)
