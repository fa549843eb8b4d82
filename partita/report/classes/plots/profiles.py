"""What the classes answer: probabilities, profiles, and the items that tell them apart."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from partita.core.classes.naming import class_titles
from partita.core.data.table import Variable
from partita.core.experiment.run import Run
from partita.core.numerics.arrays import Floats
from partita.report.canvas import WIDTH, Canvas, boxes, swatch
from partita.report.classes.rows import power_of
from partita.report.labels import Rows, distinct_labels, height_of, label
from partita.report.palette import FAINT, MUTED, answer_colours, colour, marker
from partita.report.plots import Plot
from partita.report.plots.items import (
    LONGEST_SCALE,
    MOST_ITEMS,
    by_scale,
    on_scale,
    selection,
    stacked_bars,
    strongest,
)
from partita.report.subject import Subject

_CLASSES_ACROSS = 5
_SEPARATING = "that separate the classes best"


def class_key(run: Run) -> dict[int, str]:
    """Each class's title with its share, in the order to show them."""
    shares = run.own.levels["share"]
    return {c: f"{title} ({_percent(shares[c])})" for c, title in class_titles(run).items()}


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else f"{share:.1%}"


def _stored(run: Run) -> dict[str, dict[str, Floats]]:
    """By variable: its (answers, classes) `probability`, or its `mean` and `sd`."""
    rows: dict[str, dict[str, list[list[float]]]] = {}
    for row in run.own.artifacts["profiles"]:
        rows.setdefault(row["variable"], {}).setdefault(row["statistic"], []).append(row["values"])
    return {name: {s: np.array(v, float) for s, v in found.items()} for name, found in rows.items()}


def _best(run: Run, variables: Sequence[Variable], most: int) -> list[Variable]:
    power = power_of(run)
    return strongest(variables, [power.get(each.name, 0) for each in variables], most)


def _common_scale(variables: Sequence[Variable]) -> tuple[str, ...]:
    """Empty unless all the items have the same few answers."""
    scale, *others = by_scale(variables)
    return () if others or len(scale) > LONGEST_SCALE else scale


def _modelled(subject: Subject) -> list[Variable]:
    """The variables of the fit, with the answers that its model took them to have."""
    answers: dict[str, list[str]] = {}
    for row in subject.run.own.artifacts["profiles"]:
        answers.setdefault(row["variable"], []).extend({row["category"]} - {None})
    return [
        each
        if (own := tuple(answers[each.name])) == each.categories
        else replace(each, categories=own, scores=())
        for each in subject.dataset.variables
        if each.name in answers
    ]


def _categorical(subject: Subject) -> list[Variable]:
    return [each for each in _modelled(subject) if each.categories]


def items(subject: Subject, canvas: Canvas, *, most: int = MOST_ITEMS) -> None:
    run, stored, every = subject.run, _stored(subject.run), _categorical(subject)
    variables = _best(run, every, most)
    if scale := _common_scale(variables):
        rows = Rows([each.name for each in variables])
        shares = np.array([on_scale(scale, v, stored[v.name]["probability"]) for v in variables])
    else:
        while len(variables) > 1 and sum(len(v.categories) for v in variables) > 2 * int(most):
            variables = _best(run, variables, len(variables) - 1)
        rows = Rows([f"{v.name}: {answer}" for v in variables for answer in v.categories], 0.16)
        shares = np.concatenate([stored[each.name]["probability"] for each in variables])
    key = class_key(run)
    titles = dict(zip(key, distinct_labels(key.values(), 16, 4), strict=True))
    down = math.ceil(len(titles) / _CLASSES_ACROSS)
    across = math.ceil(len(titles) / down)
    width = max(WIDTH, rows.width + 1.35 * across)
    height = down * (rows.height + height_of(titles.values()) + 0.45) + 0.35
    panels = canvas.panels(len(titles), across, width, height)
    for at, (ax, (c, title)) in enumerate(zip(panels, titles.items(), strict=True)):
        if len(scale) == 2:
            tops = np.arange(len(rows)) - 0.38
            boxes(ax, 0, tops, np.ones(len(rows)), 0.76, facecolor=FAINT)
            boxes(ax, 0, tops, shares[:, 1, c], 0.76, facecolor=colour(c))
        elif scale:
            stacked_bars(ax, np.nan_to_num(shares[..., c]))
        else:
            _answer_bars(ax, shares[:, c], variables, colour(c))
        if at % across == 0:
            rows.put(ax)
        else:
            ax.set(yticks=[], ylim=(len(rows) - 0.5, -0.5))
        ax.set_xlim(0, 1)
        ax.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        ax.set_title(title, size=8, y=1, pad=8)
        ax.spines["left"].set_visible(False)
        ax.spines["top"].set(visible=True, color=colour(c), linewidth=3, capstyle="butt")
        ax.spines["top"].set_position(("outward", 3))
    what = _probability_of(scale) + selection(len(variables), len(every), _SEPARATING)
    if scale and len(scale) != 2:
        canvas.legend(list(zip(map(swatch, answer_colours(len(scale))), scale, strict=True)))
    canvas.title(what.replace("\n", " "))


def _probability_of(scale: Sequence[str]) -> str:
    return "Probability of " + (f"“{label(scale[1], 30)}”" if len(scale) == 2 else "the answer")


def _answer_bars(ax: Axes, shares: Floats, variables: Sequence[Variable], shade: str) -> None:
    boxes(ax, 0, np.arange(len(shares)) - 0.36, shares, 0.72, facecolor=shade)
    ends = np.cumsum([len(each.categories) for each in variables])[:-1] - 0.5
    ax.hlines(ends, 0, 1, color=MUTED, linewidth=0.3)


def profiles(subject: Subject, canvas: Canvas, *, most: int = MOST_ITEMS) -> None:
    run, stored = subject.run, _stored(subject.run)
    every = _modelled(subject)
    variables = _best(run, every, most)
    names, means, what, scale = _profile(variables, stored, run.own.levels["share"])
    rows = Rows(names[: 2 * int(most)], 0.22)
    ticks = distinct_labels(scale, max(9, 56 // (len(scale) or 1)), 3)
    width = max(WIDTH, rows.width + max(4.4, 0.75 * len(scale)))
    ax = canvas.axes(width, rows.height + 0.6 + height_of(ticks))
    key = []
    for c, title in class_key(run).items():
        (line,) = ax.plot(
            means[: len(rows), c],
            range(len(rows)),
            color=colour(c),
            marker=marker(c),
            markersize=5,
            clip_on=False,
        )
        key.append((line, title))
    rows.put(ax)
    if len(scale) > 2:
        ax.set_xticks(range(len(scale)), ticks)
        ax.set_xlim(-0.2, len(scale) - 0.8)
    elif what.startswith("Probability"):
        ax.set_xlim(-0.02, 1.02)
    else:
        ax.axvline(0, color=MUTED, linewidth=0.6)
    ax.grid()
    ax.set_xlabel(what + selection(len(variables), len(every), _SEPARATING))
    canvas.legend(key)


def _profile(
    variables: Sequence[Variable], stored: dict[str, dict[str, Floats]], shares: Floats
) -> tuple[list[str], Floats, str, tuple[str, ...]]:
    """Row names, (rows, classes) values, what they are, and the answers on their axis."""
    names = [each.name for each in variables]
    if all("probability" in stored[name] for name in names):
        found = [stored[name]["probability"] for name in names]
        scale = _common_scale(variables)
        if all(len(each.categories) <= 2 for each in variables):
            if len(scale) != 2:
                names = [f"{each.name}: {each.categories[-1]}" for each in variables]
            return names, np.array([p[-1] for p in found]), _probability_of(scale), ()
        if scale and all(each.kind != "nominal" for each in variables):
            spread = np.array(
                [on_scale(scale, *each) for each in zip(variables, found, strict=True)]
            )
            return names, np.arange(len(scale)) @ spread, "Mean answer", scale
    rows = [row for each in variables for row in _moments(each, stored[each.name])]
    means, variances = (np.array([row[at] for row in rows]) for at in (1, 2))
    means = means - np.nansum(means * shares, axis=1, keepdims=True)
    spread = np.sqrt(np.nansum((variances + means**2) * shares, axis=1, keepdims=True))
    what = "Difference from the overall mean, in standard deviations"
    return [row[0] for row in rows], means / np.where(spread > 0, spread, 1), what, ()


def _moments(variable: Variable, stored: dict[str, Floats]) -> list[tuple[str, Floats, Floats]]:
    """Means and variances by class: of a number or a rank, or else of each answer."""
    if "mean" in stored:
        return [(variable.name, stored["mean"][0], stored["sd"][0] ** 2)]
    found = stored["probability"]
    if variable.kind == "nominal":
        answers = list(zip(variable.categories, found, strict=True))[len(found) == 2 :]
        return [(f"{variable.name}: {answer}", p, p * (1 - p)) for answer, p in answers]
    scores = np.array(variable.scores or range(len(found)), float)
    return [(variable.name, scores @ found, scores**2 @ found - (scores @ found) ** 2)]


def power(subject: Subject, canvas: Canvas, *, most: int = MOST_ITEMS) -> None:
    every = sorted(power_of(subject.run).items(), key=lambda pair: -pair[1])
    names, values = zip(*strongest(every, [value for _, value in every], most), strict=True)
    rows = Rows(names)
    ax = canvas.axes(max(WIDTH, rows.width + 4), rows.height + 0.7)
    boxes(ax, 0, np.arange(len(rows)) - 0.35, values, 0.7, facecolor=MUTED)
    rows.put(ax)
    ax.axvline(0, color=MUTED, linewidth=0.6)
    ax.set_xlim(min(0, *values) * 1.05, max(1, *values) * 1.05)
    ax.xaxis.set_major_locator(MaxNLocator(6))
    ax.grid(axis="x")
    ax.set_xlabel("Log Bayes factor" + selection(len(rows), len(every), _SEPARATING))


def has_classes(subject: Subject, fewest: int = 2) -> bool:
    run = subject.shown
    return run is not None and len(run.own.levels["share"]) >= fewest


PLOTS = (
    Plot(
        "profiles",
        "Class profiles",
        "Each line is a class, with its share of the respondents in the key.",
        profiles,
        has_classes,
    ),
    Plot(
        "items",
        "Probability of each answer, by class",
        "Within a class, the probabilities of an item's answers add up to 1.",
        items,
        lambda subject: has_classes(subject, 1) and _categorical(subject),
    ),
    Plot(
        "power",
        "Discriminative power of the items",
        "How much better the classes explain an item than one class does. An item below 0 does "
        "not separate them.",
        power,
        lambda subject: has_classes(subject) and power_of(subject.run),
    ),
)
