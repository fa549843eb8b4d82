"""The first screen: choosing, uploading and removing files."""

import io
from pathlib import PurePosixPath

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from partita.core.errors import InputError
from partita.web.folder import MOST_UPLOAD_BYTES, TOO_LARGE
from partita.web.workspace import workspace

pages = Blueprint("files", __name__)

FIRST_ANALYSIS = "classes"
_MOST_LISTED, _MOST_RECENT = 500, 5


@pages.get("/")
def home() -> str:
    folder, within = workspace().folder, request.args.get("folder", "")
    listing, place = folder.listing(within), PurePosixPath(folder.relative(folder.root / within))
    return render_template(
        "home.html",
        listing=listing[:_MOST_LISTED],
        more=len(listing[_MOST_LISTED:]),
        place=place,
        uploads=folder.uploaded(),
        experiments=workspace().experiments()[:_MOST_RECENT],
        first=FIRST_ANALYSIS,
        most_bytes=MOST_UPLOAD_BYTES,
        too_large=TOO_LARGE,
    )


@pages.post("/uploads")
def upload() -> Response:
    if not (sent := request.files.get("file")):
        raise InputError("No file was sent. Choose one.")
    return _to_the_form(workspace().folder.keep(sent.filename or "", sent.stream))


@pages.post("/sample")
def sample() -> Response:
    from partita.api.simulation import simulate

    content = simulate("survey").data.to_csv(index=False).encode()
    return _to_the_form(workspace().folder.keep("sample-survey.csv", io.BytesIO(content)))


@pages.route("/uploads/remove", methods=["GET", "POST"])
def remove() -> Response | str:
    folder, name = workspace().folder, request.args.get("file", "")
    if request.method == "POST":
        folder.remove(name)
        return redirect(url_for(".home"), 303)
    return render_template(
        "confirm.html",
        title=f"Remove the upload {folder.file(name).name}?",
        lines=["Its results stay, but classes cannot be downloaded without it."],
        verb="Remove",
        back=url_for(".home"),
    )


def _to_the_form(file: str) -> Response:
    return redirect(url_for("analysis.form", analysis=FIRST_ANALYSIS, file=file), 303)
