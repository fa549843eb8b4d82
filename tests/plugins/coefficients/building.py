"""Tables made without the reader, so that a test says what kind each column is."""

import numpy as np
from hypothesis import strategies as st

from partita.core.data.table import Column, Table
from partita.core.plugins.registry import Registry
from partita.core.trees.similarity.coefficient import Coefficient, similarity_of

BUILT_IN = Registry().offered(Coefficient)
BINARY = ["jaccard", "dice", "ochiai", "simple-matching", "phi", "yule"]
OF_ROWS = [name for name in BUILT_IN if name != "matrix"]


def column(name, values, kind="continuous"):
    values = np.array(values, float)
    if kind == "continuous":
        return Column(name=name, kind=kind, values=values)
    scores = np.unique(values[~np.isnan(values)])
    codes = np.where(np.isnan(values), -1, np.searchsorted(scores, values)).astype(np.int16)
    labels = tuple(f"{score:g}" for score in scores)
    return Column(name=name, kind=kind, values=codes, categories=labels, scores=tuple(scores))


def table_of(values, kinds="continuous", weights=None, names=None, **more):
    values = np.array(values, float)
    p = values.shape[1]
    kinds = [kinds] * p if isinstance(kinds, str) else kinds
    names = names or [f"v{at}" for at in range(p)]
    return Table(
        columns=tuple(map(column, names, values.T, kinds)),
        weights=np.ones(len(values)) if weights is None else np.array(weights, float),
        weighting="none" if weights is None else "frequency",
        **more,
    )


def measure(name, table, **parameters):
    return similarity_of(table, BUILT_IN[name](**parameters))


def suiting(name, values, **more):
    """Small whole numbers, as a table that this coefficient takes."""
    kinds = ["nominal", "continuous", "nominal", "ordinal"] if name == "mixed" else "ordinal"
    return table_of(values % 2 if name in BINARY else values, kinds, **more)


@st.composite
def answers(draw, missing=True):
    """Four related columns of answers from 0 to 3."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    n = draw(st.integers(4, 30))
    values = rng.integers(0, 4, (n, 4)).astype(float)
    values = np.where(rng.random((n, 4)) < 0.4, values[:, :1], values)
    if missing:
        values[1:][rng.random((n - 1, 4)) < draw(st.sampled_from([0, 0.2]))] = np.nan
    return values
