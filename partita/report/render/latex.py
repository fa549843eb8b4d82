"""A document, or one table, as LaTeX in which users' words stay words."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files

from partita.report.document import Document, Entry, Figure, Remarks, Table, blocks, is_best
from partita.report.formats import NUMBER, one_line
from partita.report.plots import Plot

Pictures = Mapping[str, tuple[Plot, str]]
"""By a figure's name, its plot and the path of its file from that of the document."""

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
            **{"·": r"\cdot"},
        }.items()
    }
)


def document_latex(chapters: Iterable[tuple[Document, Pictures]]) -> str:
    """A whole article. A figure that has no picture is left out."""
    preamble = (files("partita.report") / "templates" / "document.tex").read_text(encoding="utf-8")
    body = [paragraph for chapter in chapters for paragraph in _chapter(*chapter)]
    return "\n\n".join([preamble, *body, "\\end{document}\n"])


def _chapter(document: Document, pictures: Pictures) -> Iterator[str]:
    yield rf"\section*{{{_latex(document.headline)}}}"
    yield _latex(" · ".join(document.facts))
    yield from _items(document.reasons)
    yield from _entries(document.lead, pictures)
    for title, entries in document.sections.items():
        if content := list(_entries(entries, pictures)):
            yield rf"\subsection*{{{_latex(title)}}}"
            yield from content
    yield r"\subsection*{Methods}"
    yield _latex(" ".join(document.methods))
    if document.references:
        yield r"\subsection*{References}"
        yield from (rf"\noindent\hangindent=2em {_latex(work)}" for work in document.references)
    yield r"\subsection*{To repeat it}"
    yield rf"{{\raggedright\ttfamily {_latex(document.command)}\par}}"


def _entries(entries: Iterable[Entry], pictures: Pictures) -> Iterator[str]:
    for block in blocks(entries, full=True):
        if isinstance(block, Remarks):
            yield rf"\subsubsection*{{{_latex(block.title)}}}"
            yield from _items(block.lines)
        elif not isinstance(block, Figure):
            yield as_latex(block)
        elif block.name in pictures:
            plot, path = pictures[block.name]
            size = r"width=\linewidth,height=0.8\textheight,keepaspectratio"
            yield "\n".join(
                [
                    *(r"\begin{figure}", r"\centering", rf"\includegraphics[{size}]{{{path}}}"),
                    *(
                        rf"\caption{{{_latex(plot.title)}. {_latex(plot.caption)}}}",
                        r"\end{figure}",
                    ),
                ]
            )


def _items(lines: Sequence[str]) -> Iterator[str]:
    if lines:
        items = (rf"\item {_latex(line)}" for line in lines)
        yield "\n".join([r"\begin{itemize}", *items, r"\end{itemize}"])


def as_latex(table: Table) -> str:
    """With the rules of `booktabs`. A long table is a `longtable`."""
    texts = table.texts()
    longest = [max(map(len, column)) for column in zip(table.headers, *texts, strict=True)]

    def alignment(at: int) -> str:
        if longest[at] > _LONGEST_UNWRAPPED:
            return r"p{0.4\linewidth}"
        return "l" if table.columns[at].is_words else "r"

    columns = "".join(map(alignment, range(len(longest))))
    caption = rf"\caption{{{_latex(table.title)}}}"
    head = [r"\toprule", _line(table.headers, table.headers), r"\midrule"]
    body = [*map(_line, texts, table.rows), r"\bottomrule"]
    said = " ".join(["Bold marks the best.", *table.notes] if table.has_best else table.notes)
    notes = [rf"\par\smallskip{{\footnotesize {_latex(said)}\par}}"] if said else []
    if len(texts) > _MOST_ROWS_FLOATING:
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            rf"\begin{{longtable}}{{{columns}}}",
            *(caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead", *body),
            r"\end{longtable}",
            *notes,
        ]
    else:
        packages = "booktabs"
        tabular = [rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}"]
        if sum(min(each, _LONGEST_UNWRAPPED) + 2.5 for each in longest) > _LETTERS_IN_A_LINE:
            packages += ",graphicx"
            tabular = [r"\resizebox{\linewidth}{!}{%", *tabular[:-1], r"\end{tabular}}"]
        lines = [
            rf"% Needs \usepackage{{{packages}}}",
            *(r"\begin{table}", r"\centering", caption),
            *tabular,
            *notes,
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _line(texts: Sequence[str], cells: Sequence[object]) -> str:
    return " & ".join(map(_cell, texts, cells)) + r" \\"


def _cell(shown: str, cell: object) -> str:
    text = _latex(shown)
    if text.startswith("-") and NUMBER.fullmatch(shown):
        text = f"$-${text[1:]}"
    return rf"\textbf{{{text}}}" if is_best(cell) else text


def _latex(words: str) -> str:
    """Two hyphens, as in an option's name, are kept from becoming a dash."""
    return "-{}".join(each.translate(_LATEX) for each in re.split("-(?=-)", one_line(words)))
