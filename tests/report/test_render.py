import csv
import io
import re

from hypothesis import given
from hypothesis import strategies as st

from partita.report.document import Cell, Column, Table
from partita.report.formats import count, p_value
from partita.report.render.csv import as_csv
from partita.report.render.latex_table import as_latex

words = st.text(st.sampled_from("=+-@ \t\r\n\"',;\\{}$&%#_^~[]a1é"), max_size=8)


def read(table):
    return list(csv.reader(io.StringIO(as_csv(table))))


def test_numbers_stay_numbers_and_formulas_become_text():
    rows = [["=1+1", Cell(-21037.75, is_best=True), None], ["1,200", 0.5, -1e-5], ["-2+3", "@x", 1]]
    assert read(Table("", [Column("+h"), Column("b", 2), Column("c", 2)], rows)) == [
        ["'+h", "b", "c"],
        ["'=1+1", "-21037.75", ""],
        ["1,200", "0.5", "-1e-05"],
        ["'-2+3", "'@x", "1"],
    ]


def test_a_sheet_has_the_digits_and_the_keys_that_the_page_leaves_out():
    columns = [Column("item"), Column("a", 2), Column("p", p_value), Column("n", count)]
    table = Table("", columns, [["x", 0, 1, 1], ["x", 1 / 3, 2e-7, 1200]], nested=1)
    assert read(table)[2] == ["x", "0.3333333333", "2e-07", "1200"]
    assert as_csv(table, rounded=True).splitlines()[2] == '"","0.33","< 0.001","1200"'


@given(words, words)
def test_no_cell_of_a_sheet_is_a_formula(header, cell):
    lines = read(Table("", [Column(header), Column("n", 0)], [[cell, 1]]))
    assert [len(line) for line in lines] == [2, 2]
    for first, _ in lines:
        assert not re.match(r"\s*[=+\-@]", first) or re.fullmatch(r"[-+][\d,]+", first)


def test_latex():
    rows = [["50% & $x^{", Cell(-1.5, 1, is_best=True)], ["[a]_\\input", 1e-9]]
    lines = as_latex(Table("χ² #1", [Column("item"), Column("p", p_value)], rows)).splitlines()
    assert lines[3:] == [
        r"\caption{$\chi$$^2$ \#1}",
        r"\small\setlength{\tabcolsep}{4pt}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"item & p \\",
        r"\midrule",
        r"50\% \& \$x\textasciicircum{}\{ & \textbf{$-$1.5} \\",
        r"{[}a{]}\_\textbackslash{}input & $<$ 0.001 \\",
        r"\bottomrule",
        r"\end{tabular}}",
        r"\par\smallskip{\footnotesize\raggedright Bold marks the best.\par}",
        r"\end{table}",
    ]


@given(words)
def test_no_word_is_a_latex_command(cell):
    row = as_latex(Table("", [Column("h")], [[cell]])).splitlines()[-4].removesuffix(r" \\")
    escapes = r"\\[&%$#_{}]|\\text[a-z]+\{(\\char34)?\}|\{[][]\}|\$-\$|-\{\}"
    assert not set(re.sub(escapes, "", row)) & set("\\{}$&%#_^~[]")
