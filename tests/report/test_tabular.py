import csv
import io
import re

from hypothesis import given
from hypothesis import strategies as st

from partita.core.exhibits import Best, Exhibit
from partita.core.wording import number
from partita.report.tabular import as_csv, as_latex

words = st.text(st.sampled_from("=+-@ \t\r\n\"',;\\{}$&%#_^~[]a1é"), max_size=8)


def read(exhibit):
    return list(csv.reader(io.StringIO(as_csv(exhibit))))


def test_numbers_stay_numbers_and_formulas_become_text():
    rows = [["=1+1", Best("-21,037.75"), "–"], ["1,200", "+0.5", "-1e-05"], ["-2+3", "@x", "12%"]]
    assert read(Exhibit("", ["+h", "b", "c"], rows, left=1)) == [
        ["'+h", "b", "c"],
        ["'=1+1", "-21037.75", ""],
        ["1,200", "+0.5", "-1e-05"],
        ["'-2+3", "'@x", "12%"],
    ]


def test_a_sheet_has_the_digits_that_the_page_rounds_away():
    table = Exhibit("", ["a", "b"], [[number(1 / 3), Best(number(-21037.754321, 1))]])
    assert read(table)[1] == ["0.3333333333", "-21037.75432"]
    assert as_csv(table, rounded=True).splitlines()[1] == '"0.33","-21037.8"'


@given(words, words)
def test_no_cell_of_a_sheet_is_a_formula(header, cell):
    lines = read(Exhibit("", [header, "n"], [[cell, "1"]], left=1))
    assert [len(line) for line in lines] == [2, 2]
    for first, _ in lines:
        assert not re.match(r"\s*[=+\-@]", first) or re.fullmatch(r"[-+][\d,]+", first)


def test_latex():
    rows = [["50% & $x^{", Best("-1.5")], ["[a]_\\input", "< 0.001"]]
    lines = as_latex(Exhibit("χ² #1", ["item", "p"], rows, left=1)).splitlines()
    assert lines[3:] == [
        r"\caption{$\chi$$^2$ \#1}",
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"item & p \\",
        r"\midrule",
        r"50\% \& \$x\textasciicircum{}\{ & \textbf{$-$1.5} \\",
        r"{[}a{]}\_\textbackslash{}input & $<$ 0.001 \\",
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]


@given(words)
def test_no_word_is_a_latex_command(cell):
    row = as_latex(Exhibit("", ["h"], [[cell]], left=1)).splitlines()[-4].removesuffix(r" \\")
    escapes = r"\\[&%$#_{}]|\\text[a-z]+\{(\\char34)?\}|\{[][]\}|\$-\$"
    assert not set(re.sub(escapes, "", row)) & set("\\{}$&%#_^~[]")
