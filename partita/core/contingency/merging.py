"""How much of a frequency table's association is lost by merging columns."""

from dataclasses import dataclass

import numpy as np

from partita.core.contingency.loglinear import fit_model, upper_tail
from partita.core.contingency.model import all_of_order
from partita.core.numerics.arrays import Floats, Ints


@dataclass(frozen=True, kw_only=True)
class Loss:
    """The test that the columns of each cluster have one profile."""

    g2: float
    df: int
    p_value: float | None
    """None if nothing is merged. Clusters that were chosen from these counts make it too large."""
    share: float
    """Of the whole table's G² for independence."""


def merging_loss(counts: Floats, labels: Ints) -> Loss:
    """Test the merging of each cluster's columns.

    `counts` is (rows, columns); `labels` gives each column's cluster. Rows with a gap drop out.

    G² of the table less G² of the merged table is the sum of G² within the clusters.
    """
    counts = counts[~np.isnan(counts).any(axis=1)]
    independence = all_of_order(1, 2)
    parts = (counts[:, np.equal(labels, label)] for label in np.unique(labels))
    within = [fit_model(part, independence) for part in parts if part.any()]
    g2, df = sum(fit.g2 for fit in within), sum(fit.df for fit in within)
    whole = fit_model(counts, independence).g2 if within else 0
    return Loss(g2=g2, df=df, p_value=upper_tail(g2, df), share=min(g2 / whole, 1) if whole else 0)
