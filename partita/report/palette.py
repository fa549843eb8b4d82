"""One palette for every plot and the page."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap, to_hex, to_rgb
from matplotlib.typing import ColorType

# Petroff's (2021) ten colours, which stay apart under the common colour-vision deficiencies.
_COLOURS = (
    *("#3f90da", "#ffa90e", "#bd1f01", "#832db6", "#94a4a2"),
    *("#a96b59", "#92dadd", "#e76300", "#b9ac70", "#717581"),
)
_MARKERS = "os^DvP<X>h*"
"""One more than the colours, so that no two of the first 110 classes look the same."""

INK, MUTED, FAINT = "#22262b", "#6b7280", "#e9ebee"
SEQUENTIAL = ListedColormap(colormaps["Blues"](np.linspace(0.06, 0.92, 128)))
DIVERGING = colormaps["RdBu"]


def colour(number: int) -> str:
    """Of a class, a cluster or a region, counted from 0."""
    return _COLOURS[number % len(_COLOURS)]


def marker(number: int) -> str:
    return _MARKERS[number % len(_MARKERS)]


def answer_colours(count: int) -> list[str]:
    """From the lowest answer of a scale to the highest, with grey for a middle one."""
    if count == 2:  # two dark shades would be alike in grey
        return [to_hex(DIVERGING(step)) for step in (0.31, 0.88)]
    steps = [0.12 + 0.76 * at / max(count - 1, 1) for at in range(count)]
    return ["#d5d7da" if abs(step - 0.5) < 1e-9 else to_hex(DIVERGING(step)) for step in steps]


def ink_on(background: ColorType) -> str:
    red, green, blue = to_rgb(background)
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 0.52 else "white"
