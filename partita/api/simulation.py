"""Data whose clusters are known."""

from dataclasses import fields
from typing import Any

import numpy as np

from partita.core.errors import InputError, unknown_name
from partita.core.parsing import whole_number
from partita.core.simulation import paper
from partita.core.simulation.classes import Classes
from partita.core.simulation.counts import Counts
from partita.core.simulation.design import Design, Simulated
from partita.core.simulation.survey import Survey
from partita.core.wording import listed

DESIGNS: dict[str, type[Design]] = {
    "classes": Classes,
    "counts": Counts,
    "survey": Survey,
    "paper-a": paper.PaperA,
    "paper-b": paper.PaperB,
    "paper-c": paper.PaperC,
    "paper-d": paper.PaperD,
    "paper-e": paper.PaperE,
    "paper-f": paper.PaperF,
}


def simulate(design: str = "classes", *, seed: int = 0, **options: Any) -> Simulated:
    """Draw a DataFrame and, apart from it, its true clusters: `data, truth = simulate(k=4)`.

    Designs and their options: "classes" (n, k, items, categories, separation, missing);
    "counts", a frequency table (n, k, items, separation); "survey" (n, missing); and "paper-a" to
    "paper-f" (n), from Lezhnina and Kismihók (2022).
    """
    if design not in DESIGNS:
        raise unknown_name("design", str(design), DESIGNS)
    known = [field.name for field in fields(DESIGNS[design])]
    if unknown := [name for name in options if name not in known]:
        raise InputError(
            f"The design {design!r} has no option {unknown[0]!r}. It takes "
            f"{listed([*known, 'seed'])}."
        )
    rng = np.random.default_rng(whole_number(seed, "seed", 0, 2**32 - 1))
    return DESIGNS[design](**options).draw(rng)
