"""The indices of a tree over its levels."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from partita.core.trees.conclusion import chooser_of
from partita.core.wording import counted
from partita.report.canvas import WIDTH, Canvas, boxes, swatch
from partita.report.labels import label
from partita.report.palette import FAINT, INK, MUTED, colour
from partita.report.plots import Plot
from partita.report.subject import Subject
from partita.report.tree.plots.dendrograms import has_tree

_TITLES = {
    "quality": "Quality: fit × modularity × firmness",
    "modularity": "Modularity: higher is better",
    "stat": "L (stat): higher is better",
    "sd": "SD: distortion",
    "stability_ari": "Stability (ARI)",
}
_NO_PANEL = {"l", "dif", "mantel", "significant", "stratum", "stability_jaccard", "firmness"}
_MOST_DOTS, _MOST_PEAKS = 60, 100


def _indices(subject: Subject) -> list[str]:
    found = subject.run.outcome.levels
    chooser = chooser_of(subject.run)
    hidden = (_NO_PANEL | {"modularity"} if chooser == "quality" else _NO_PANEL) - {chooser}
    names = dict.fromkeys([chooser, *_TITLES, *found])
    return [n for n in names if n in found and n not in hidden and np.isfinite(found[n][1:]).any()]


def levels(subject: Subject, canvas: Canvas) -> None:
    answer, by_level, names = subject.tree(), subject.run.outcome.levels, _indices(subject)
    panels = canvas.panels(len(names), 1, WIDTH, 0.5 + 1.6 * len(names), sharex=True)
    leaves, key = answer.tree.leaves, dict[str, Artist]()
    strata = by_level.get("stratum", np.empty(0))
    spans = [
        np.flatnonzero(strata == each)[[0, -1]] + 1 for each in np.unique(strata[strata % 2 == 1])
    ]
    for ax, name in zip(panels, names, strict=True):
        ks = np.flatnonzero(np.isfinite(by_level[name][1:])) + 2
        ax.plot(
            ks,
            by_level[name][ks - 1],
            color=colour(0),
            marker="o" if len(ks) <= _MOST_DOTS else "",
            markersize=3,
        )
        key[f"the cut: {counted(answer.k, 'cluster')}"] = ax.axvline(
            answer.k, color=INK, linestyle="--", linewidth=1
        )
        if (
            name == "stat"
            and (peaks := np.array(answer.significant_levels()[:_MOST_PEAKS], int)).size
        ):
            (key["significant level"],) = ax.plot(
                peaks, by_level[name][peaks - 1], "v", color=colour(2), markersize=6
            )
        if name == "quality" and (searched := answer.artifact("searched")) is not None:
            (key["a tree on that many factors"],) = ax.plot(
                *searched.T, "o", color=MUTED, markerfacecolor="none", markersize=6
            )
        if name == "sd" and spans:
            first, last = np.transpose(spans)
            boxes(
                ax,
                first - 0.5,
                0,
                last - first + 1,
                1,
                facecolor=FAINT,
                zorder=0,
                transform=ax.get_xaxis_transform(),
            )
            key["every other stratum"] = swatch(FAINT)
        ax.set_title(label(_TITLES.get(name, name)), loc="left")
        ax.margins(y=0.1)
        # Ticks that follow the panel's height change after the layout has made room for them.
        ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if name == "sd":
            top = max(0.05, 1.1 * np.nanmax(by_level[name]))
            ax.set_ylim(-0.05 * top, top)
    ax = panels[-1]
    if leaves > _MOST_DOTS:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:.0f}"))
    else:
        ax.xaxis.set_major_locator(MaxNLocator(14, integer=True))
    ax.set(
        xlim=(max(leaves - 0.5, answer.k + 0.5), min(1.6, answer.k - 0.2)),
        xlabel="Clusters, in the order of the merges",
    )
    canvas.legend([(handle, words) for words, handle in key.items()])


PLOTS = (
    Plot(
        "levels",
        "The levels of the tree",
        "The top panel has the index that chooses. The significant levels are the local "
        "maxima of L. SD is 0 where a level keeps the order of the similarities; a stratum is a "
        "run of levels over which it hardly changes.",
        levels,
        lambda subject: has_tree(subject) and _indices(subject),
    ),
)
