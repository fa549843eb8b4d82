"""The list of experiments, and what is done to one: tags, notes, repeating and deleting."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from partita.core.errors import InputError
from partita.core.options.analyses import analyses
from partita.core.options.kinds import Names
from partita.core.wording import counted
from partita.web.form import Texts, options_of, texts_of, values_of
from partita.web.paging import PAGE, page_number
from partita.web.views.analysis import form_address
from partita.web.workspace import workspace

pages = Blueprint("experiments", __name__)


@pages.get("/experiments")
def listing() -> str:
    words, page = request.args.get("find", "").casefold().split(), page_number()
    found = [
        each
        for each in workspace().experiments()
        if all(w in " ".join([each.name, each.status, *each.tags]).casefold() for w in words)
    ]
    return render_template(
        "experiments.html",
        experiments=found[(page - 1) * PAGE : page * PAGE],
        page=page,
        has_more=len(found) > page * PAGE,
    )


@pages.post("/experiments/<int:experiment>/remarks")
@pages.post("/runs/<int:run>/remarks")
def remark(experiment: int | None = None, run: int | None = None) -> Response:
    sent = request.form
    workspace().store.tag(
        run,
        sent.get("tag", "").strip() or (),
        remove=sent.getlist("untag"),
        note=sent.get("note", "").strip() or None,
        clear_notes="clear" in sent,
        experiment=experiment,
    )
    view = "results.experiment" if run is None else "results.run"
    return redirect(url_for(view, number=run or experiment, _anchor="remarks"), 303)


@pages.route("/experiments/<int:number>/delete", methods=["GET", "POST"])
def delete(number: int) -> Response | str:
    store = workspace().store
    # The store would take the number of a deleted experiment for another's name.
    if store.listed_experiment(number).id != number:
        raise InputError(f"The store has no experiment {number}.")
    deletion = store.delete(number, dry_run=request.method != "POST")
    if request.method == "POST":
        return redirect(url_for(".listing"), 303)
    lines = [f"It goes for good, with {counted(deletion.deleted, 'run')}."]
    if deletion.spared:
        lines.append(f"Other experiments keep {counted(deletion.spared, 'run')} that they use.")
    return render_template(
        "confirm.html",
        title=f"Delete experiment {number}, {deletion.names[number]}?",
        lines=lines,
        verb="Delete",
        back=url_for("results.experiment", number=number),
    )


@pages.get("/experiments/<int:number>/change")
def change(number: int) -> Response:
    return redirect(form_address(*_as_asked(number)))


@pages.post("/experiments/<int:number>/repeat")
def repeat(number: int) -> Response:
    """Resume it, or cut one of its trees at another level. Finished runs are not done again."""
    space, (analysis, file, texts) = workspace(), _as_asked(number)
    if "k" in request.form:
        texts |= _only(request.form.get("run", 0, int), analysis)
        texts["k"] = [request.form["k"]]
    else:
        texts["name"] = [space.store.listed_experiment(number).name]
    job = space.jobs.start(analysis, file, values_of(texts, analysis, space.folder))
    return redirect(url_for("jobs.job", name=job.id), 303)


def _as_asked(number: int) -> tuple[str, str, Texts]:
    from partita.report.reproduction import given_options
    from partita.report.subject import Subject

    space = workspace()
    part = Subject(space.store.experiment(number))
    if part.analysis not in analyses() or not part.dataset.origin:
        raise InputError("This came from a study file or from Python. Repeat it from there.")
    file = space.folder.relative(space.folder.file(part.dataset.origin))
    return part.analysis, file, texts_of(given_options(part), part.analysis)


def _only(run: int, analysis: str) -> Texts:
    """The options that narrow a grid to one of its runs.

    They hold every parameter of its plugins, since some would otherwise change with k.
    """
    space = workspace()
    params = space.store.run(run).params
    only: dict[str, Any] = {"set": {}}
    for name, declared in options_of(analysis).items():
        if isinstance(kind := declared.kind, Names) and name in params:
            only[name] = params[name]
            if kind.plugins:
                fields = space.registry.named(kind.plugins, str(params[name])).fields()
                only["set"] |= {
                    each: params[each] for each in fields if params.get(each) is not None
                }
    return texts_of(only, analysis)
