"""A part of a grid as text."""

import math
from collections.abc import Sequence

from partita.core.experiment.sweeps.extents import Params, Subgrid, subgrids
from partita.core.plugins.base import Scalar
from partita.core.wording import counted
from partita.report.values import param_text


def extent_text(points: Sequence[Params], grid: Subgrid, most: int) -> str:
    """The `most` largest subgrids, and the number of points that they leave."""
    found = subgrids(points, list(grid))
    texts = [
        " ".join(f"{name}={_span(values, grid[name])}" for name, values in each.items())
        for each in found[:most]
    ]
    if rest := sum(math.prod(map(len, each.values())) for each in found[most:]):
        texts.append(f"and {counted(rest, 'more run')}")
    return "; ".join(texts)


def _span(values: Sequence[Scalar], axis: Sequence[Scalar]) -> str:
    """A range stands only for numbers that are neighbours on the grid's axis."""
    stretches: list[list[Scalar]] = []
    previous = None
    for value in values:
        place = axis.index(value) if type(value) in (int, float) else None
        if place is None or previous != place - 1:
            stretches.append([])
        stretches[-1].append(value)
        previous = place
    return ",".join(
        f"{param_text(each[0])}…{param_text(each[-1])}"
        if len(each) > 2
        else ",".join("none" if value is None else param_text(value) for value in each)
        for each in stretches
    )
