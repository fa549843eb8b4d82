"""Every plot by its name, and those that apply to a result."""

import inspect
from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from partita.core.errors import InputError, unknown_name
from partita.core.wording import listed
from partita.report.canvas import Canvas, Target, styled
from partita.report.plots import (
    Plot,
    choice,
    data,
    dendrograms,
    estimates,
    levels,
    matrices,
    mosaic,
    profiles,
    separation,
    splits,
    sweeps,
    tanglegram,
)
from partita.report.subject import Subject

_MODULES = (
    *(sweeps, choice, profiles, separation, splits, estimates),
    *(dendrograms, levels, matrices, tanglegram, mosaic, data),
)
PLOTS = {plot.name: plot for module in _MODULES for plot in module.PLOTS}


def plots_of(part: Subject) -> list[Plot]:
    """The first is the one that says most: of a chosen run, that is not a plot over all runs."""
    found = [plot for plot in PLOTS.values() if plot.applies(part)]
    if part.chosen is None:
        return found
    return sorted(found, key=lambda plot: plot in (*sweeps.PLOTS, *choice.PLOTS))


def figure_of(part: Subject, plot: Plot) -> Figure:
    """A figure that pyplot does not know of. Call it, and save the figure, while `styled`."""
    canvas = Canvas()
    plot.draw(part, canvas)
    assert isinstance(canvas.figure, Figure)
    return canvas.figure


def draw_for_user(
    part: Subject, name: str | None, target: Target, options: Mapping[str, Any]
) -> Axes | Figure | SubFigure:
    offered = {plot.name: plot for plot in plots_of(part)}
    if name is not None and name not in PLOTS:
        raise unknown_name("plot", str(name), offered)
    if (plot := offered.get(name or next(iter(offered), ""))) is None:
        raise InputError(
            f"This result has nothing to show in the plot {name or 'of its runs'!r}. "
            f"Its plots are: {listed(offered, len(offered)) or 'none'}."
        )
    known = list(inspect.signature(plot.draw).parameters)[2:]
    for option in options.keys() - known:
        raise unknown_name(f"option of the plot {plot.name!r} called", option, known)
    canvas = Canvas(target, in_pyplot=True)
    with styled():
        plot.draw(part, canvas, **options)
    return canvas.drawn
