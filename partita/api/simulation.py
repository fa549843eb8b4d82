"""Data whose clusters are known."""

from typing import Any, Unpack

from partita.core.options import keywords
from partita.core.options.signatures import takes
from partita.core.parsing import scalar
from partita.core.plugins.base import Plugin
from partita.core.plugins.given import plugin_class
from partita.core.plugins.registry import Registry
from partita.core.simulation.catalogue import design_class, design_with
from partita.core.simulation.design import Simulated
from partita.core.simulation.options import SimulationOptions


@takes(SimulationOptions)
def simulate(design: Any = "classes", **options: "Unpack[keywords.Simulate]") -> Simulated:
    """Draw a DataFrame and, apart from it, its true clusters: `data, truth = simulate(k=4)`.

    Parameters
    ----------
    design : str
        "classes", or "transitions", which adds waves and staying;
        "multilevel", which adds groups, group_classes and contrast;
        "profiles", measurements (n, k, items, separation, correlation, missing);
        "factors", scales (n, k, items, categories, loading, cross_loading, correlation, missing);
        "counts", a frequency table (n, k, items, separation);
        "trait", one continuum (n, items, categories, separation, missing); "survey" (n, missing);
        "trajectories", a long file (n, k, waves, separation, missing);
        "paper-a" to "paper-f" (n), from Lezhnina and Kismihók (2022); or a plugin.
    """
    asked = SimulationOptions(**options)
    values = asked.replace(seed=None, plugin=None, set=None).given()
    values |= {name: scalar(v) if isinstance(v, str) else v for name, v in asked.set.items()}
    if isinstance(design, type | Plugin):
        chosen: Any = plugin_class("design", design)
        values = (design.parameters() if isinstance(design, Plugin) else {}) | values
    else:
        chosen = design_class(design, Registry(asked.plugin))
    return design_with(chosen, values, ["seed"]).drawn(asked.seed)
