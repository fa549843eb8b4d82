"""One table that every latent model can be fitted to, and the structures that plugins add."""

from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd

from tests.plugin_examples import written

WAVES = 3


def panel(people=80, seed=0):
    """Two clear classes that mostly last over a person's rows, and that age predicts."""
    rng = np.random.default_rng(seed)
    age = rng.normal(40, 10, people).round().repeat(WAVES)
    first = rng.random(people) < 1 / (1 + np.exp((40 - age[::WAVES]) / 8))
    changed = rng.random((people, WAVES)) < [0] + [0.15] * (WAVES - 1)
    classes = ((first[:, None] + changed.cumsum(axis=1)) % 2).ravel()
    n = len(classes)
    frame = {f"c{j}": (rng.random(n) < 0.15 + 0.7 * classes).astype(int) for j in range(4)}
    frame |= {f"x{j}": rng.normal(3.2 * classes) for j in range(2)}
    frame |= {f"n{j}": rng.poisson(2 + 6 * classes) for j in range(2)}
    extras = {"age": age, "mark": rng.normal(classes), "home": np.arange(n) // WAVES // 2}
    frame |= {f"o{j}": rng.binomial(3, 0.2 + 0.6 * classes) for j in range(3)}
    return pd.DataFrame(
        frame | extras | {"visitor": np.arange(n) // WAVES, "side": np.arange(n) // WAVES % 2}
    )


def plugin_files():
    """The manual's binomial family and Markov chain, and the template's classes of clusters."""
    template = (files("partita.api.scaffolding") / "templates" / "structure.txt").read_text("utf-8")
    Path("nested.py").write_text(Template(template).substitute(Class="Nested", name="nested"))
    binomial = written("binomial.py", ("    def n_parameters", _DRAW + "    def n_parameters"))
    return [binomial, written("chain.py"), "nested.py"]


_DRAW = """    def draw(self, table, parameters, classes, rng):
        tops = [len(column.categories) - 1 for column in table.columns]
        return dict(zip(table.names, rng.binomial(tops, parameters["p"][classes]).T))

"""
