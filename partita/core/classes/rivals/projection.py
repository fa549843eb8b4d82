"""The respondents along one line, beside what a rival expects there."""

from collections.abc import Callable
from typing import Any

import numpy as np

from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats

_BINS = 24
_SIMULATED = 20_000
_RIDGE = 0.05


def histograms(
    simulate: Callable[[np.random.Generator], tuple[Table, Table]],
    posteriors: Floats,
    rng: np.random.Generator,
) -> dict[str, Any]:
    """Shares of the respondents in each bin: by class, and as the rival expects.

    The line is the one that best separates the classes, or else the first principal component.
    """
    table, drawn = simulate(rng)
    score = _scorer(table, posteriors)
    observed = score(table)
    more = (simulate(rng)[1] for _ in range(1, min(_SIMULATED // table.rows, 40)))
    expected = np.array([score(each) for each in (drawn, *more)])
    ends = [*np.quantile(observed, [0.002, 0.998]), *np.quantile(expected, [0.02, 0.98])]
    edges = np.histogram_bin_edges(ends, _BINS)
    weights = table.weights / table.weights.sum()

    def shares(scores: Floats, masses: Floats) -> Floats:
        return np.histogram(scores.clip(edges[0], edges[-1]), edges, weights=masses)[0]

    return {
        "line_edges": edges,
        "line_classes": np.array([shares(observed, weights * each) for each in posteriors.T]),
        "line_rival": np.mean([shares(each, weights) for each in expected], axis=0),
    }


def _scorer(table: Table, posteriors: Floats) -> Callable[[Table], Floats]:
    shares, given = table.weights / table.weights.sum(), _features(table)
    centre = shares @ np.nan_to_num(given) / (shares @ ~np.isnan(given)).clip(1e-12)
    centred = np.nan_to_num(given - centre)
    total = (centred.T * shares) @ centred
    if posteriors.shape[1] == 1:
        within, between = np.diag(total.diagonal()), total
    else:
        sums = (posteriors.T * shares) @ centred
        within, between = total, (sums.T / (shares @ posteriors).clip(1e-12)) @ sums
    whiten = np.linalg.inv(np.linalg.cholesky(within + np.diag(_RIDGE * total.diagonal() + 1e-9)))
    direction = whiten.T @ np.linalg.eigh(whiten @ between @ whiten.T)[1][:, -1]
    direction *= np.copysign((direction @ total @ direction + 1e-12) ** -0.5, direction.sum())
    return lambda each: np.nan_to_num(_features(each) - centre) @ direction


def _features(table: Table) -> Floats:
    """Numbers, and an indicator for each category of a nominal column. Gaps are NaN."""
    parts = []
    for column in table.columns:
        values = column.values[:, None]
        if column.kind == "nominal":
            values = values == np.arange(len(column.categories))
        parts.append(np.where(column.answered()[:, None], values, np.nan))
    return np.hstack(parts)
