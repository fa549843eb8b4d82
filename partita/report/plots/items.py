"""What plots with a row for each item have in common."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes

from partita.core.data.table import Variable
from partita.core.numerics.arrays import Floats
from partita.core.parsing import whole_number
from partita.report.canvas import boxes
from partita.report.palette import answer_colours

T = TypeVar("T")
V = TypeVar("V", bound=Variable)

MOST_ITEMS = 40
LONGEST_SCALE = 11


def strongest(items: Sequence[T], strengths: Sequence[float], most: int) -> list[T]:
    """In their own order."""
    most = whole_number(most, "most", 1, 1_000)
    return [items[at] for at in sorted(np.argsort(np.negative(strengths), kind="stable")[:most])]


def selection(shown: int, of: int, which: str) -> str:
    """A further line for an axis label, where some items are left out."""
    return f"\n(the {shown} of {of:,} items {which})" * (shown < of)


def by_scale(variables: Sequence[V]) -> dict[tuple[str, ...], list[V]]:
    """Items by their answers. One that lacks some answers of a longer scale belongs to that."""
    scales: list[tuple[str, ...]] = []

    def scale_of(answers: tuple[str, ...]) -> tuple[str, ...] | None:
        return next((s for s in scales if tuple(a for a in s if a in answers) == answers), None)

    for answers in sorted(dict.fromkeys(v.categories for v in variables), key=len, reverse=True):
        # Two answers such as 1 and 2 are a yes/no item, not the low end of a rating scale.
        if len(answers) <= 2 or scale_of(answers) is None:
            scales.insert(0 if len(answers) <= 2 else len(scales), answers)
    groups: dict[tuple[str, ...], list[V]] = {}
    for variable in variables:
        groups.setdefault(scale_of(variable.categories) or (), []).append(variable)
    return groups


def on_scale(scale: Sequence[str], variable: Variable, shares: Floats) -> Floats:
    """With 0 for the answers that the item lacks."""
    spread = np.zeros((len(scale), *shares.shape[1:]))
    spread[[scale.index(answer) for answer in variable.categories]] = shares
    return spread


def stacked_bars(ax: Axes, shares: Floats, start: Floats | float = 0.0) -> Floats:
    """From (items, answers) shares. It returns where each piece begins."""
    lefts = np.cumsum(shares, axis=1) - shares + np.reshape(start, (-1, 1))
    tops = np.arange(len(shares)) - 0.38
    for at, colour in enumerate(answer_colours(shares.shape[1])):
        boxes(ax, lefts[:, at], tops, shares[:, at], 0.76, facecolor=colour)
    return np.asarray(lefts)
