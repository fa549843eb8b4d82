"""The latent class model written from its definition, as an oracle."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy.special import logsumexp

from partita.core.data.table import MISSING, Column, Table


def table_of(codes, weights=None):
    """Codes count from 0; −1 is missing."""
    columns = tuple(
        Column(
            name=f"item{j}",
            kind="nominal",
            categories=tuple(map(str, range(values.max() + 1))),
            values=values.astype(np.int16),
        )
        for j, values in enumerate(np.asarray(codes).T)
    )
    weighting = "none" if weights is None else "frequency"
    weights = np.ones(len(codes)) if weights is None else np.asarray(weights, float)
    return Table(columns=columns, weights=weights, weighting=weighting)


def plain_step(codes, weights, shares, probabilities):
    """The log-likelihood, and the parameters after one EM step. Probabilities are by item."""
    joint = np.tile(np.log(shares), (len(codes), 1))
    for answers, item in zip(codes.T, probabilities, strict=True):
        joint[answers != MISSING] += np.log(item[:, answers[answers != MISSING]]).T
    of_row = logsumexp(joint, axis=1)
    counts = np.exp(joint - of_row[:, None]) * weights[:, None]
    updated = []
    for answers, item in zip(codes.T, probabilities, strict=True):
        totals = counts.T @ (answers[:, None] == np.arange(item.shape[1]))
        updated.append(totals / totals.sum(axis=1, keepdims=True))
    return weights @ of_row, counts.sum(axis=0) / weights.sum(), updated


def by_item(table, flat):
    return np.split(flat, np.cumsum([len(c.categories) for c in table.columns])[:-1], axis=1)


@st.composite
def answers(draw, items=(1, 70), missing=(0, 0.1, 0.6)):
    """Codes and whole weights. The first rows hold every category of every item."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    sizes = rng.integers(2, draw(st.sampled_from([3, 5, 12])), draw(st.integers(*items)))
    codes = rng.integers(sizes, size=(draw(st.integers(1, 150)), len(sizes)))
    codes[rng.random(codes.shape) < draw(st.sampled_from(missing))] = MISSING
    codes = np.vstack([np.arange(sizes.max())[:, None] % sizes, codes])
    return codes, rng.integers(1, draw(st.sampled_from([2, 4, 1000])), len(codes)).astype(float)


def reference_frame(shared, case):
    frame = pd.read_csv(shared / "data" / case["file"])[case["items"]]
    return frame.dropna() if case["missing"] == "dropped" else frame
