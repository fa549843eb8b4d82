"""How far apart the classes lie. Both plots show outlines, and never a respondent."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from scipy.ndimage import map_coordinates

from partita.core.data.disclosure_control import SMALLEST_GROUP
from partita.core.data.table import Column, Table
from partita.core.numerics.arrays import Floats, Ints
from partita.core.reading.contents import is_unordered
from partita.report.canvas import WIDTH, Canvas, swatch
from partita.report.classes.plots.answers import class_key, has_classes
from partita.report.formats import number
from partita.report.palette import INK, MUTED, colour, marker
from partita.report.plots import Plot
from partita.report.subject import Subject

_MOST_CELLS, _MOST_ROWS = 2_000_000, 20_000
_BINS, _ROWS_FOR_BANDWIDTH = 72, 100
_LEVELS = np.array([1e-4, 0.9])
"""Of the peak. Rows that all lie at one spot would else get a region without area."""
_HELD = {0.9: 0.13, 0.5: 0.38}
"""The share of a class that an outline holds, and how opaque it is."""


def silhouettes(subject: Subject, canvas: Canvas) -> None:
    run = subject.run
    outlines, levels = np.asarray(run.outcome.artifacts["asw"]), run.outcome.levels
    ax, top, key = canvas.axes(WIDTH, 3.4), 0.0, []
    for c, title in class_key(run).items():
        if c < len(outlines):
            heights = top + np.linspace(0, levels["share"][c], outlines.shape[1])
            ax.fill_betweenx(heights, 0, outlines[c, ::-1], color=colour(c), linewidth=0)
            key.append((swatch(colour(c)), f"{title}: {number(levels['asw'][c])}"))
            top = heights[-1] + 0.02
    mean = ax.axvline(run.metrics["asw"] or 0, color=INK, linestyle="--", linewidth=0.9)
    ax.axvline(0, color=MUTED, linewidth=0.6)
    ax.set(xlabel="Silhouette width", ylabel="Respondents", yticks=[], ylim=(top, -0.02))
    ax.spines["left"].set_visible(False)
    canvas.legend([*key, (mean, f"All: {number(run.metrics['asw'])}")])


def components(subject: Subject, canvas: Canvas) -> None:
    table, labels = subject.table, np.asarray(subject.run.own.artifacts["partition"])
    rows, weights = _sample(table, labels)
    scores, explained = principal_components(table.take(rows), weights)
    ax, key = canvas.axes(WIDTH, 4.4), []
    for c, title in class_key(subject.run).items():
        members = labels[rows] == c
        if weights[members].sum() < SMALLEST_GROUP:
            key.append((Line2D([], [], linestyle="none"), f"{title}: too few to draw"))
            continue
        draw_outlines(ax, scores[members], weights[members], colour(c))
        x, y = np.average(scores[members], axis=0, weights=weights[members])
        (centre,) = ax.plot(
            x,
            y,
            marker(c),
            color=colour(c),
            markeredgecolor=INK,
            markeredgewidth=0.6,
            markersize=7,
            zorder=3,
        )
        key.append((centre, title))
    ax.set_xlabel(f"Component 1 ({explained[0]:.0%} of the variance)")
    ax.set_ylabel(f"Component 2 ({explained[1]:.0%})")
    ax.use_sticky_edges = False
    canvas.legend(key)


def _sample(table: Table, labels: Ints) -> tuple[Ints, Floats]:
    """As many rows of each class as are affordable, weighted to stand for the whole class."""
    width = sum(len(c.categories) if is_unordered(c) else 1 for c in table.columns)
    classes = np.flatnonzero(np.bincount(labels))
    most = max(min(_MOST_ROWS, _MOST_CELLS // width) // len(classes), 50)
    rows, weights = [], []
    for c in classes:
        members = np.flatnonzero(labels == c)
        rows.append(
            np.random.default_rng(0).choice(members, min(most, len(members)), replace=False)
        )
        drawn = table.weights[rows[-1]]
        weights.append(drawn * table.weights[members].sum() / drawn.sum())
    return np.concatenate(rows), np.concatenate(weights)


def principal_components(table: Table, weights: Floats) -> tuple[Floats, Floats]:
    """The first two scores of standardised columns, and their shares of the variance.

    Each unordered answer is a 0/1 column, and a gap counts as the mean.
    """
    shares = weights / weights.sum()
    values = np.concatenate([_standardised(column, shares) for column in table.columns]).T
    weighted = values * np.sqrt(shares)[:, None]
    is_wide = weighted.shape[1] > len(weighted)
    roots, vectors = np.linalg.eigh(weighted @ weighted.T if is_wide else weighted.T @ weighted)
    loadings = weighted.T @ vectors[:, :-3:-1] if is_wide else vectors[:, :-3:-1]
    loadings = loadings / np.maximum(np.linalg.norm(loadings, axis=0), 1e-300)
    loadings *= np.where(loadings.sum(axis=0) < 0, -1, 1)
    return values @ loadings, roots[:-3:-1] / roots.sum()


def _standardised(column: Column, shares: Floats) -> Floats:
    if is_unordered(column):
        values = (column.values == np.arange(len(column.categories))[:, None]).astype(float)
    else:
        values = np.nan_to_num(column.numbers())[None]
    answered = column.answered()
    present = shares * answered / max(float(shares @ answered), 1e-300)
    values = (values - (values @ present)[:, None]) * answered
    spread = np.sqrt(values**2 @ present)[:, None]
    return np.asarray(values / np.where(spread > 0, spread, 1))


def draw_outlines(ax: Axes, scores: Floats, weights: Floats, shade: str) -> None:
    """The densest regions of a kernel estimate, each just wide enough for its share of the rows.

    The bandwidth is Scott's, but stops narrowing: ratings lie on a lattice, which many rows would
    trace in ever more detail.
    """
    spread = np.sqrt(np.diag(np.cov(scores.T, aweights=weights, ddof=0)))
    bandwidths = np.maximum(spread * min(len(scores), _ROWS_FOR_BANDWIDTH) ** (-1 / 6), 0.12)
    low, high = np.quantile(scores, [0.002, 0.998], axis=0)
    grids = np.linspace(low - 3 * bandwidths, high + 3 * bandwidths, _BINS).T
    across, down = (
        np.exp(-0.5 * ((grid[:, None] - along) / bandwidth) ** 2)
        for grid, along, bandwidth in zip(grids, scores.T, bandwidths, strict=True)
    )
    density = (down * weights) @ across.T
    places = (scores - grids[:, 0]) / (grids[:, 1] - grids[:, 0])
    at_rows = map_coordinates(density.T, places.T, order=1)
    limits, corners = ax.dataLim.frozen(), []
    for held, alpha in _HELD.items():
        level = np.quantile(at_rows, 1 - held, weights=weights, method="inverted_cdf")
        level = np.clip(level, *_LEVELS * density.max())
        region = ax.contourf(*grids, density, [level, 2 * density.max()], colors=[(shade, alpha)])
        edge = 0.8 * (held == max(_HELD))
        region.set(edgecolor=shade, linewidth=edge, antialiased=True)
        corners.append(region.get_paths()[0].vertices)
    # The axes reach as far as the outlines, not the grids.
    ax.dataLim.set(limits)
    ax.update_datalim(np.concatenate(corners))
    ax.autoscale()


PLOTS = (
    Plot(
        "components",
        "The classes on two principal components",
        "Each class's mean, and the regions that hold 50% and 90% of its members. Classes that "
        "overlap here can still lie apart in further dimensions.",
        components,
        lambda subject: has_classes(subject) and len(subject.dataset.variables) > 1,
    ),
    Plot(
        "silhouettes",
        "Silhouettes",
        "Above 0, a respondent is nearer to their own class than to the next. The key gives each "
        "class's mean.",
        silhouettes,
        lambda subject: has_classes(subject) and "asw" in subject.run.outcome.artifacts,
    ),
)
