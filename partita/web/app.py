"""The application: its pages, its templates, and what surrounds every request."""

from contextlib import ExitStack
from typing import Any
from urllib.parse import urlencode

from flask import Flask, Response, g, render_template, request, url_for
from jinja2 import StrictUndefined
from werkzeug.exceptions import Forbidden, HTTPException, RequestEntityTooLarge

from partita.core.data.confinement import confined_to
from partita.core.errors import InputError
from partita.core.messages import spelled, spelling
from partita.core.version import __version__
from partita.core.wording import counted
from partita.web.folder import MOST_REQUEST_BYTES, TOO_LARGE
from partita.web.form import as_field
from partita.web.guard import Guard
from partita.web.views import analysis, course, downloads, experiments, files, jobs, results, runs
from partita.web.workspace import Workspace

_MOST_FORM_BYTES = 20_000_000


def create_app(workspace: Workspace, guard: Guard) -> Flask:
    app = Flask("partita.web")
    app.config.update(MAX_CONTENT_LENGTH=MOST_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=_MOST_FORM_BYTES)
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals |= {"workspace": workspace, "version": __version__, "here": _here}
    app.jinja_env.filters |= {"spelled": spelled, "counted": counted}
    app.extensions["workspace"] = workspace
    for view in (files, analysis, jobs, experiments, results, downloads, runs, course):
        app.register_blueprint(view.pages)
    app.before_request(guard.admit)
    app.after_request(guard.seal)
    app.register_error_handler(InputError, _refusal)
    app.register_error_handler(HTTPException, _failure)

    @app.before_request
    def enter() -> None:
        g.surroundings = stack = ExitStack()
        stack.enter_context(confined_to(workspace.folder.root))
        stack.enter_context(spelling(as_field))
        if any("\0" in text for _, text in request.args.items(multi=True)):
            raise InputError("The address holds a NUL character. Remove it.")

    @app.teardown_request
    def leave(_: BaseException | None) -> None:
        g.pop("surroundings", ExitStack()).close()

    return app


def _here(**changes: Any) -> str:
    """This page's address with some of its arguments changed. None drops one."""
    arguments = request.args.to_dict(flat=False) | changes | {"token": None}
    query = urlencode({n: v for n, v in arguments.items() if v is not None}, doseq=True)
    path = url_for(str(request.endpoint), **request.view_args or {})
    return f"{path}?{query}" if query else path


def _refusal(error: InputError) -> tuple[str, int]:
    return render_template("error.html", title="That cannot be done", message=str(error)), 400


def _failure(error: HTTPException) -> Response | tuple[str, int]:
    if isinstance(error, Forbidden):  # It says nothing of the folder or the store.
        return Response(error.description, 403, mimetype="text/plain")
    message = TOO_LARGE if isinstance(error, RequestEntityTooLarge) else error.description
    if error.code == 500:
        message = "This is a fault in partita. The terminal where it was started has the details."
    return render_template("error.html", title=error.name, message=message), error.code or 500
