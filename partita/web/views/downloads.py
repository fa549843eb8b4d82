"""A result's figures, memberships and page, as the commands write them."""

import io
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from flask import Blueprint, Response, request, send_file

from partita.core.errors import InputError, unknown_name
from partita.core.messages import as_command, spelling
from partita.web.workspace import workspace

pages = Blueprint("downloads", __name__, url_prefix="/experiments/<int:number>")

_drawing = Lock()
"""Matplotlib's settings belong to the whole process."""


@pages.get("/figures/<name>.<any(svg, png, pdf):ending>")
def figure(number: int, name: str, ending: str) -> Response:
    from partita.report.canvas import save, styled
    from partita.report.catalogue import figure_of, plots_of
    from partita.web import showing

    subject = showing.subject_of(number)
    part = subject.parts[showing.part_number(subject) - 1]
    with _drawing, styled(alone=True):
        if name not in (plots := {plot.name: plot for plot in plots_of(part)}):
            raise unknown_name("plot", name, plots)
        save(figure_of(part, plots[name]), drawn := io.BytesIO(), ending)
    response = _file(drawn.getvalue(), f"{name}.{ending}", is_saved="save" in request.args)
    response.headers["Content-Security-Policy"] = (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
    )
    return response


@pages.get("/memberships.<any(csv, xlsx, sav, parquet):ending>")
def memberships(number: int, ending: str) -> Response:
    from partita.api.export.classes import export_classes
    from partita.api.trees import TreeStudy
    from partita.core.experiment.traits import traits_of
    from partita.web import showing

    subject = showing.subject_of(number)
    part = subject.parts[showing.part_number(subject) - 1]
    run = None if part.is_summary else part.chosen or part.experiment.recommended
    if run is not None and traits_of(part.analysis).has_classes:
        name, registry = f"classes-{run.id}.{ending}", workspace().registry
        return _written(name, lambda path: export_classes(run, part.table, path, registry))
    if run is not None and "linkage" in run.outcome.artifacts:
        study = TreeStudy(part.experiment, part.table, run)
        return _written(f"clusters-{run.id}.{ending}", study.export)
    raise InputError("This result has no memberships. Choose a run with classes or clusters.")


@pages.get("/report.html")
def report(number: int) -> Response:
    from partita.report.files import write_report
    from partita.web import showing

    with _drawing, spelling(as_command):
        subject = showing.subject_of(number)
        return _written(f"partita-{number}.html", lambda path: write_report(subject, path))


def _written(name: str, write: Callable[[Path], None]) -> Response:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        return _file(path.read_bytes(), name, is_saved=True)


def _file(content: bytes, name: str, *, is_saved: bool) -> Response:
    response = send_file(io.BytesIO(content), as_attachment=is_saved, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response
