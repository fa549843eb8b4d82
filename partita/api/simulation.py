"""Data whose clusters are known."""

from dataclasses import fields
from typing import Unpack

import numpy as np

from partita.core.errors import InputError, unknown_name
from partita.core.options import keywords
from partita.core.options.signatures import takes
from partita.core.simulation import paper
from partita.core.simulation.classes import Classes
from partita.core.simulation.counts import Counts
from partita.core.simulation.design import Design, Simulated
from partita.core.simulation.options import SimulationOptions
from partita.core.simulation.survey import Survey
from partita.core.simulation.trait import Trait
from partita.core.simulation.trajectories import Trajectories
from partita.core.simulation.transitions import Transitions
from partita.core.wording import listed

DESIGNS: dict[str, type[Design]] = {
    "classes": Classes,
    "transitions": Transitions,
    "counts": Counts,
    "survey": Survey,
    "trajectories": Trajectories,
    "trait": Trait,
    "paper-a": paper.PaperA,
    "paper-b": paper.PaperB,
    "paper-c": paper.PaperC,
    "paper-d": paper.PaperD,
    "paper-e": paper.PaperE,
    "paper-f": paper.PaperF,
}


@takes(SimulationOptions)
def simulate(design: str = "classes", **options: "Unpack[keywords.Simulate]") -> Simulated:
    """Draw a DataFrame and, apart from it, its true clusters: `data, truth = simulate(k=4)`.

    Parameters
    ----------
    design : str
        "classes", or "transitions", which adds waves and staying;
        "counts", a frequency table (n, k, items, separation);
        "trait", one continuum (all but k); "survey" (n, missing);
        "trajectories", a long file (n, k, waves, separation, missing);
        or "paper-a" to "paper-f" (n), from Lezhnina and Kismihók (2022).
    """
    if design not in DESIGNS:
        raise unknown_name("design", str(design), DESIGNS)
    known = [*(field.name for field in fields(DESIGNS[design])), "seed"]
    if unknown := [name for name in options if name not in known]:
        raise InputError(
            f"The design {design!r} has no option {unknown[0]!r}. It takes {listed(known)}."
        )
    asked = SimulationOptions(**options)
    of_design = asked.replace(seed=None).given()
    return DESIGNS[design](**of_design).draw(np.random.default_rng(asked.seed))
