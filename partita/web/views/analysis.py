"""The form: how a file is read, and what to do with it."""

from collections.abc import Container
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from partita.core.errors import InputError
from partita.web.form import Texts, fields_of, label, options_of, texts_in, values_of
from partita.web.terms import topics
from partita.web.workspace import workspace

pages = Blueprint("analysis", __name__)


def form_address(analysis: str, file: str, texts: Texts) -> str:
    arguments: dict[str, Any] = dict(texts)
    return url_for("analysis.form", analysis=analysis, file=file, **arguments)


@pages.get("/analyse/<analysis>")
def form(analysis: str) -> tuple[str, int]:
    return form_page(analysis, request.args.get("file", ""), texts_in(request.args, analysis))


@pages.post("/analyse/<analysis>")
def submit(analysis: str) -> Response | tuple[str, int]:
    from partita.web.columns import check_ticks, with_rows

    space, file = workspace(), request.args.get("file", "")
    space.folder.file(file)
    texts = with_rows(texts_in(request.form, analysis), request.form, analysis)
    if other := request.form.get("switch"):
        here, there = options_of(analysis), options_of(other)
        shared = {name: each for name, each in texts.items() if there.get(name) is here[name]}
        return redirect(form_address(other, file, shared), 303)
    try:
        check_ticks(texts)
        if "run" not in request.form:
            return redirect(form_address(analysis, file, texts), 303)
        job = space.jobs.start(analysis, file, values_of(texts, analysis, space.folder))
    except InputError as error:
        return form_page(analysis, file, texts, error)
    return redirect(url_for("jobs.job", name=job.id), 303)


def form_page(
    analysis: str, file: str, texts: Texts, refusal: InputError | None = None
) -> tuple[str, int]:
    from partita.web import columns

    space = workspace()
    path = space.folder.file(file)
    try:
        reading = columns.read(path, analysis, values_of(texts, analysis, space.folder))
    except InputError as error:
        reading = columns.Reading(refusal=error)
    rows = reading.rows if len(reading.rows) <= columns.MOST_SHOWN else []
    roles = columns.roles_of(analysis)
    rest = columns.into_rows(texts, rows, analysis)
    fields = fields_of(analysis, rest, space.registry)
    in_table = {*roles, "columns"} if rows else set()
    shown = refusal or reading.refusal
    page = render_template(
        "form.html",
        analysis=analysis,
        analyses=space.summaries,
        file=file,
        path=path,
        notes=reading.notes,
        rows=rows,
        width=len(reading.rows),
        roles={role: label(role) for role in roles},
        types=columns.TYPES,
        basic=[each for each in fields if each.is_basic and each.name not in in_table],
        folded=[each for each in fields if not each.is_basic or each.name in in_table],
        refusal=shown,
        at_fault=_at_fault(shown, options_of(analysis), {n for n in in_table if not rest.get(n)}),
        topics=topics(),
    )
    return page, 400 if refusal else 200


def _at_fault(refusal: InputError | None, offered: Container[str], in_table: set[str]) -> str:
    """The field that settles it; "rows" for the table of columns, and nothing if none does."""
    name = next((each for each in refusal.options if each in offered), "") if refusal else ""
    return "rows" if name in in_table else name
