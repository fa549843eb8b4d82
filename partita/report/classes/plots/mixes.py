"""Classes of groups: the mix of the respondents' classes in each."""

from partita.core.classes.naming import class_titles
from partita.core.wording import counted
from partita.report.canvas import WIDTH, Canvas
from partita.report.classes.plots.answers import has_classes
from partita.report.classes.plots.estimates import DOT, class_legend, intervals
from partita.report.labels import Rows
from partita.report.plots import Plot
from partita.report.subject import Subject


def _has_mixes(subject: Subject) -> bool:
    return has_classes(subject) and len(subject.run.own.artifacts.get("group_class_sizes", ())) > 1


def mixes(subject: Subject, canvas: Canvas) -> None:
    artifacts, titles = subject.run.outcome.artifacts, class_titles(subject.run)
    names = [
        f"Group class {h} ({counted(int(size), 'group')})"
        for h, size in enumerate(artifacts["group_class_sizes"], 1)
    ]
    stored = artifacts.get("of_mixes", {}).get("rows") or [
        {"group_class": h, "class": c, "estimate": share, "low": None, "high": None}
        for h, mix in enumerate(artifacts["group_class_mixes"], 1)
        for c, share in enumerate(mix, 1)
    ]
    estimates = [row | {"name": names[row["group_class"] - 1]} for row in stored]
    rows = Rows(names, 0.2 + 1.3 * DOT * len(titles))
    ax = canvas.axes(max(WIDTH, rows.width + 4.2), rows.height + 0.8)
    intervals(ax, estimates, "name", names, "estimate", list(titles))
    rows.put(ax)
    ax.set(xlim=(-0.02, 1.02), xlabel="Share of a group's respondents")
    class_legend(canvas, titles)


PLOTS = (
    Plot(
        "mixes",
        "The mix of classes in each class of groups",
        "Lines are 95% intervals, which the recommended fit has.",
        mixes,
        _has_mixes,
    ),
)
