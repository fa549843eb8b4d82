"""The course of `partita explain`."""

from flask import Blueprint, render_template

from partita.web.workspace import workspace

pages = Blueprint("course", __name__)


@pages.get("/learn")
@pages.get("/learn/<path:topic>")
def learn(topic: str | None = None) -> str:
    from partita.api.course import explain
    from partita.api.course.syllabus import IDEA, chapters

    space = workspace()
    blocks = explain(topic, plugin=space.plugins).blocks if topic else ()
    return render_template(
        "course.html", chapters=chapters(space.registry), blocks=blocks, idea=IDEA
    )
