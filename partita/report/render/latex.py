"""A document as a LaTeX article."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files

from partita.report.document import Document, Entry, Figure, Remarks, blocks
from partita.report.plots import Plot
from partita.report.render.latex_table import OWN_ARTICLE, as_latex
from partita.report.render.latex_text import latex
from partita.report.render.manuscript import without_advice

Pictures = Mapping[str, tuple[Plot, str]]
"""By a figure's name, its plot and the path of its file from that of the document."""


def document_latex(chapters: Iterable[tuple[Document, Pictures]]) -> str:
    """A whole article. A figure that has no picture is left out."""
    preamble = (files("partita.report") / "templates" / "document.tex").read_text(encoding="utf-8")
    body = [paragraph for chapter in chapters for paragraph in _chapter(*chapter)]
    return "\n\n".join([preamble, *body, "\\end{document}\n"])


def _chapter(document: Document, pictures: Pictures) -> Iterator[str]:
    yield rf"\section*{{{latex(document.headline)}}}"
    yield latex(" · ".join(document.facts))
    yield from _items(document.reasons)
    yield from _entries(document.lead, pictures)
    for title, entries in document.sections.items():
        if content := list(_entries(entries, pictures)):
            yield rf"\subsection*{{{latex(title)}}}"
            yield from content
    yield r"\subsection*{Methods}"
    yield latex(" ".join(document.methods))
    if document.references:
        yield r"\subsection*{References}"
        yield from (rf"\noindent\hangindent=2em {latex(work)}" for work in document.references)
    yield r"\subsection*{To repeat it}"
    yield rf"{{\raggedright\ttfamily {latex(document.command)}\par}}"


def _entries(entries: Iterable[Entry], pictures: Pictures) -> Iterator[str]:
    for block in blocks(entries, full=True):
        if isinstance(block, Remarks):
            if content := list(_items(block.lines)):
                yield from (rf"\subsubsection*{{{latex(block.title)}}}", *content)
        elif not isinstance(block, Figure):
            yield as_latex(block, OWN_ARTICLE)
        elif block.name in pictures:
            plot, path = pictures[block.name]
            size = r"width=\linewidth,height=0.8\textheight,keepaspectratio"
            yield "\n".join(
                [
                    *(r"\begin{figure}", r"\centering", rf"\includegraphics[{size}]{{{path}}}"),
                    *(
                        rf"\caption{{{latex(plot.title)}. {latex(plot.caption)}}}",
                        r"\end{figure}",
                    ),
                ]
            )


def _items(lines: Sequence[str]) -> Iterator[str]:
    if lines := without_advice(lines):
        items = (rf"\item {latex(line)}" for line in lines)
        yield "\n".join([r"\begin{itemize}", *items, r"\end{itemize}"])
