"""An experiment's result, a single run, and runs side by side."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from flask import Blueprint, Response, redirect, render_template, request, url_for
from werkzeug import Response as Redirection

from partita.core.parsing import whole_number
from partita.web.terms import terms_in
from partita.web.workspace import workspace

if TYPE_CHECKING:
    from partita.report.subject import Subject

pages = Blueprint("results", __name__)

_MOST_SOLUTIONS, _MOST_LEVELS = 24, 12


@pages.get("/experiments/<int:number>")
def experiment(number: int) -> str:
    store = workspace().store
    listed = store.listed_experiment(number)
    common = {"listed": listed, "remarks": store.remarks(experiment=listed.id)}
    if listed.status in ("running", "interrupted"):
        return render_template("unfinished.html", **common)

    from partita.report.assembly import whole_document
    from partita.report.palette import colour
    from partita.report.reproduction import python_call
    from partita.web import showing

    subject = showing.subject_of(number)
    part = subject.parts[(at := showing.part_number(subject)) - 1]
    document = whole_document(part)
    return render_template(
        "result.html",
        subject=subject,
        part=part,
        at=at,
        which={"number": listed.id, "run": subject.chosen and subject.chosen.id, "part": at},
        view=showing.keep(subject),
        shown=showing.shown(document),
        colour=colour,
        python="" if part.is_summary else python_call(part),
        terms=terms_in(showing.words_of(document)),
        solutions=_solutions(part),
        **_of_the_run(part),
        **common,
    )


def _solutions(part: Subject) -> dict[int, str]:
    """By run: what tells it from the others."""
    from partita.core.experiment.metrics import varied
    from partita.report.values import param_text

    if part.is_summary or not 1 < len(part.done) <= _MOST_SOLUTIONS:
        return {}
    names = varied(run.params for run in part.done)
    return {
        run.id: ", ".join(
            value if isinstance(value, str) else f"{name} = {param_text(value)}"
            for name in names
            if (value := run.params.get(name)) is not None
        )
        or f"run {run.id}"
        for run in part.done
    }


def _of_the_run(part: Subject) -> dict[str, Any]:
    from partita.core.classes.naming import renamed
    from partita.core.experiment.traits import traits_of

    found: dict[str, Any] = {"classes": {}, "levels": [], "tree": None}
    if part.is_summary or part.shown is None:
        return found
    if traits_of(part.analysis).has_classes:
        found["classes"] = renamed(part.run)
    elif "linkage" in part.run.outcome.artifacts:
        found["tree"] = tree = part.tree()
        first = range(2, min(tree.tree.leaves, _MOST_LEVELS + 1))
        found["levels"] = sorted({*first, *tree.significant_levels()[:_MOST_LEVELS], tree.k})
    return found


@pages.post("/experiments/<int:number>/names")
def name(number: int) -> Redirection:
    from partita.api.naming import name_classes

    store, run = workspace().store, request.args.get("run", 0, int)
    places = {
        at: whole_number(place, "A class's place", 1, 1000)
        for at, place in zip(*map(request.form.getlist, ("class", "place")), strict=False)
    }
    names: Any = dict(zip(places, request.form.getlist("name"), strict=False))
    name_classes(store.run(run), store, names, sorted(places, key=places.__getitem__))
    return redirect(url_for(".experiment", number=number, run=run), 303)


@pages.get("/runs/<int:number>")
def run(number: int) -> str:
    from partita.report.stored import run_document
    from partita.store.remarks import Remarks
    from partita.web import showing

    store = workspace().store
    found = store.run(number)
    holders = store.list_experiments(number)
    document = run_document(found, store.dataset(found), [e.id for e in holders], Remarks((), ()))
    return render_template(
        "run.html",
        run=found,
        holders=holders,
        shown=showing.shown(document),
        terms=terms_in(showing.words_of(document)),
        remarks=store.remarks(number),
    )


@pages.get("/compare")
def compare() -> str:
    from partita.api.comparing import compare
    from partita.web import showing

    runs = request.args.getlist("run", int)
    document = compare(*runs, store=workspace().address).document()
    terms = terms_in(showing.words_of(document))
    return render_template("compare.html", runs=runs, shown=showing.shown(document), terms=terms)


@pages.get("/report/<any('blocks.css', 'page.js'):name>")
def report_asset(name: str) -> Response:
    from partita.report.render.html import asset

    return Response(asset(name), mimetype="text/css" if name.endswith("css") else "text/javascript")
