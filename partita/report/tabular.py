"""An exhibit as text for a spreadsheet or for LaTeX, in which users' words stay words."""

import csv
import io
import re
from collections.abc import Sequence

from partita.core.exhibits import Best, Exhibit
from partita.core.wording import Rounded
from partita.report.render.spreadsheets import inert

_NUMBER = re.compile(r"[-+]?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?(e[-+]?\d+)?%?", re.ASCII)
_UNDEFINED = "–"
_MOST_ROWS_FLOATING = 45
_LETTERS_IN_A_LINE, _LONGEST_UNWRAPPED = 72, 32

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    # After a line break, LaTeX would take a bracket or a star for an argument of it.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
    | {"–": "--", "…": r"\ldots{}", "`": r"\textasciigrave{}"}
    | {
        sign: f"${formula}$"
        for sign, formula in {
            **{"<": "<", ">": ">", "−": "-", "±": r"\pm", "×": r"\times", "→": r"\to", "²": "^2"},
            **{"≥": r"\geq", "≤": r"\leq", "▼": r"\bullet", "▽": r"\circ", "χ": r"\chi"},
            **{"Γ": r"\Gamma", "Δ": r"\Delta", "ε": r"\varepsilon", "ξ": r"\xi", "α": r"\alpha"},
        }.items()
    }
)


def plain(cell: object) -> str:
    """On one line, with no control codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", str(cell))


def as_csv(exhibit: Exhibit, *, rounded: bool = False) -> str:
    def field(cell: object, is_figure: bool) -> str:
        if not rounded and isinstance(cell, Rounded) and cell.exact is not None:
            return f"{cell.exact:.10g}"
        text = plain(cell)
        if is_figure and text == _UNDEFINED:
            return ""
        if _NUMBER.fullmatch(text):
            return text.replace(",", "") if is_figure else text
        return inert(text)

    # Cells are always quoted: a spreadsheet that splits at semicolons would else find new cells.
    lines = io.StringIO()
    writer = csv.writer(lines, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(field(header, False) for header in exhibit.headers)
    writer.writerows(
        [field(cell, at >= exhibit.left) for at, cell in enumerate(row)] for row in exhibit.rows
    )
    return lines.getvalue()


def as_latex(exhibit: Exhibit) -> str:
    """With the rules of `booktabs`. A long table is a `longtable`."""

    def line(cells: Sequence[object]) -> str:
        return " & ".join(map(_latex_cell, cells)) + r" \\"

    def alignment(at: int) -> str:
        longest = max(len(str(row[at])) for row in exhibit.rows)
        if longest > _LONGEST_UNWRAPPED:
            return r"p{0.4\linewidth}"
        return "l" if at < exhibit.left else "r"

    columns = "".join(map(alignment, range(len(exhibit.headers))))
    caption = rf"\caption{{{_latex(exhibit.title)}}}"
    head, body = (
        [r"\toprule", line(exhibit.headers), r"\midrule"],
        [*map(line, exhibit.rows), r"\bottomrule"],
    )
    notes = [rf"\par\smallskip{{\footnotesize {_latex(' '.join(exhibit.notes))}\par}}"] * bool(
        exhibit.notes
    )
    if len(exhibit.rows) > _MOST_ROWS_FLOATING:
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            rf"\begin{{longtable}}{{{columns}}}",
            *(caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead", *body),
            r"\end{longtable}",
            *notes,
        ]
    else:
        tabular = [rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}"]
        if is_wide := _letters_across(exhibit) > _LETTERS_IN_A_LINE:
            tabular = [r"\resizebox{\linewidth}{!}{%", *tabular[:-1], r"\end{tabular}}"]
        lines = [
            rf"% Needs \usepackage{{booktabs{',graphicx' * is_wide}}}",
            *(r"\begin{table}", r"\centering", caption),
            *tabular,
            *notes,
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _letters_across(exhibit: Exhibit) -> float:
    columns = zip(exhibit.headers, *exhibit.rows, strict=True)
    return sum(
        min(max(len(str(cell)) for cell in each), _LONGEST_UNWRAPPED) + 2.5 for each in columns
    )


def _latex(words: object) -> str:
    return plain(words).translate(_LATEX)


def _latex_cell(cell: object) -> str:
    text = _latex(cell)
    if text.startswith("-") and _NUMBER.fullmatch(str(cell)):
        text = f"$-${text[1:]}"
    return rf"\textbf{{{text}}}" if isinstance(cell, Best) else text
