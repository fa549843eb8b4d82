"""Each module draws plots of one part of an experiment, and lists them in `PLOTS`."""

from collections.abc import Callable
from dataclasses import dataclass

from partita.report.subject import Subject


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    caption: str
    """How to read it."""
    draw: Callable[..., None]
    """Takes the subject and a canvas, and its options as keywords."""
    applies: Callable[[Subject], object]
    compares_runs: bool = False
    shows_respondents: bool = False
    """Such a plot is drawn or saved on request, but no report holds it."""
