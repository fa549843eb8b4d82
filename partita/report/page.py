"""The self-contained page, and the shorter form of it that notebooks show."""

import base64
import hashlib
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from partita.core.errors import InputError
from partita.core.exhibits import Best, Exhibit
from partita.report import tabular
from partita.report.canvas import save, styled
from partita.report.catalogue import PLOTS, figure_of, plots_of
from partita.report.methods import Methods, methods
from partita.report.outline import Entry, Outline, outline
from partita.report.plots import Plot
from partita.report.reproduction import repeating
from partita.report.subject import Subject

MOST_PARTS_DRAWN = 6
MOST_CELLS_SHOWN = 4_000
_ROWS_IN_A_NOTEBOOK = 25
_PIXELS_PER_INCH = 120


@dataclass(frozen=True)
class Picture:
    plot: Plot
    address: str = ""
    width: int = 0
    height: int = 0
    why_absent: str = ""


@dataclass(frozen=True)
class Chapter:
    part: Subject
    outline: Outline
    lead: list[Picture | Exhibit]
    sections: dict[str, list[Picture | Exhibit]]
    methods: Methods
    command: str


def page_html(subject: Subject) -> str:
    with styled(alone=True):
        chapters = [_chapter(part, at < MOST_PARTS_DRAWN) for at, part in enumerate(subject.parts)]
    script = _asset("page.js")
    return (
        _environment()
        .get_template("page.html")
        .render(
            experiment=subject.experiment,
            chapters=chapters,
            most_drawn=MOST_PARTS_DRAWN,
            style=_asset("blocks.css") + _asset("page.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def summary_html(subject: Subject) -> str:
    """Each answer with its first plot and its main tables."""
    summaries = []
    with styled(alone=True):
        for part in subject.parts[:MOST_PARTS_DRAWN]:
            found, first = outline(part), [plot.name for plot in plots_of(part)[:1]]
            most = 1 if part.analysis == "tree" and not part.is_study else 3
            tables = [each for each in found.exhibits if each.rows][:most]
            summaries.append((part, found, list(_blocks(part, [*first, *tables], is_drawn=True))))
    template = _environment().get_template("summary.html")
    return template.render(
        summaries=summaries, exhibits=[], style=_asset("blocks.css"), most_rows=_ROWS_IN_A_NOTEBOOK
    )


def exhibits_html(exhibits: Iterable[Exhibit]) -> str:
    """For a notebook, of a result that is no experiment."""
    shown = [each for each in exhibits if each.rows or each.notes]
    return (
        _environment()
        .get_template("summary.html")
        .render(summaries=[], exhibits=shown, style=_asset("blocks.css"), most_rows=None)
    )


def _chapter(part: Subject, is_drawn: bool) -> Chapter:
    found = outline(part)
    sections = {
        title: list(_blocks(part, each, is_drawn)) for title, each in found.sections.items()
    }
    return Chapter(
        part=part,
        outline=found,
        lead=list(_blocks(part, found.lead, is_drawn)),
        sections={title: blocks for title, blocks in sections.items() if blocks},
        methods=methods(part, found.exhibits),
        command=repeating(part),
    )


def _blocks(part: Subject, entries: Iterable[Entry], is_drawn: bool) -> Iterator[Picture | Exhibit]:
    for entry in entries:
        if isinstance(entry, Exhibit):
            if entry.rows or entry.notes:
                yield entry
        elif is_drawn and PLOTS[entry].applies(part):
            yield _picture(part, PLOTS[entry])


def _picture(part: Subject, plot: Plot) -> Picture:
    """As an image, inside which no script can run and no name can clash with another's."""
    try:
        figure = figure_of(part, plot)
    except InputError as reason:
        return Picture(plot, why_absent=str(reason))
    save(figure, svg := io.BytesIO(), "svg")
    width, height = (round(inches * _PIXELS_PER_INCH) for inches in figure.get_size_inches())
    return Picture(
        plot,
        "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode(),
        width,
        height,
    )


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("partita.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "csv": tabular.as_csv,
        "latex": tabular.as_latex,
        "plain": tabular.plain,
    }
    environment.tests |= {
        "best": lambda cell: isinstance(cell, Best),
        "picture": lambda block: isinstance(block, Picture),
    }
    environment.globals["most_cells"] = MOST_CELLS_SHOWN
    return environment
