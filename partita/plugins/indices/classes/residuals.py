"""What is left of the association between two columns once the classes are taken out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from partita.core.arrays import Floats, Ints
from partita.core.classes.fit import ClassFit
from partita.core.classes.fit_checks import LARGE_RESIDUAL
from partita.core.parallel import checkpoint
from partita.core.plugins.index import Index, Score, Scored
from partita.core.table import MISSING, Column, Table

MOST_ANSWERS = 1_000
"""Categories of all columns together."""
MOST_PAIRS_KEPT = 100
_CELLS_IN_SLICE = 500_000


@dataclass(frozen=True)
class BivariateResidual(Index):
    """The largest bivariate residual: whether two columns are related beyond their classes.

        bvr = Σ (o − e)²/e / ((r − 1)(c − 1))

    o is the two columns' r × c cross-table among those who answered both, and e the table
    expected if they were independent within each class. A measurement or count is cut at its
    quartiles. Above 3.84, the usual rule of thumb, the pair is locally dependent: more classes,
    or dropping one of the two, would fit better. It follows no χ² distribution, so that is no
    test. Vermunt and Magidson (2005); Oberski, van Kollenburg and Vermunt (2013).
    """

    name = "bvr"
    better = "lower"

    def of_fit(self, fit: ClassFit) -> Scored:
        table = fit.patterns.table
        answers = table.shared.get("answers", None, lambda: _answers_of(table))
        if answers.firsts[-1] > MOST_ANSWERS:
            return Score(why_undefined=f"The columns have more than {MOST_ANSWERS:,} categories.")
        chi2, df = _pearson(answers, table.weights, fit.pattern_posteriors)
        if fit.source.weighting == "survey":
            weights = fit.source.weights
            chi2 *= weights.sum() / (weights @ weights)  # Kish's effective sample size over n
        is_related = np.isin(table.names, fit.model.related_columns(table))
        first, second = np.nonzero(np.triu(df > 0, 1) & ~np.outer(is_related, is_related))
        if not len(first):
            return None
        residuals, names = chi2[first, second] / df[first, second], table.names
        largest = [
            [
                names[first[at]],
                names[second[at]],
                float(residuals[at]),
                int(df[first[at], second[at]]),
            ]
            for at in np.argsort(-residuals, kind="stable")[:MOST_PAIRS_KEPT]
        ]
        details = {"pairs": len(residuals), "large": int((residuals > LARGE_RESIDUAL).sum())}
        return Score(float(residuals.max()), details=details, artifact=largest)


class _Answers(NamedTuple):
    codes: list[Ints]
    firsts: Ints
    """Each column's first place among the categories of all, and then their end."""


def _answers_of(table: Table) -> _Answers:
    codes = [_grouped(column, table.weights) for column in table.columns]
    return _Answers(codes, np.cumsum([0, *(max(1, int(each.max()) + 1) for each in codes)]))


def _grouped(column: Column, weights: Floats) -> Ints:
    answered = column.answered()
    if column.is_categorical or not answered.any():
        return np.where(answered, column.values, MISSING).astype(np.int16)
    found, places = np.unique(column.values[answered], return_inverse=True)
    reached = np.bincount(places, weights[answered]).cumsum()
    cuts = np.unique(found[np.searchsorted(reached, reached[-1] * np.array([0.25, 0.5, 0.75]))])
    return np.where(answered, np.searchsorted(cuts, column.values), MISSING).astype(np.int8)


def _pearson(answers: _Answers, weights: Floats, posteriors: Floats) -> tuple[Floats, Ints]:
    """(columns, columns) statistics and degrees of freedom.

    A pair's expected table comes from those who answered both. The whole sample's margins
    would differ from theirs by chance, and that would pass for dependence.
    """
    firsts, size, k = answers.firsts[:-1], int(answers.firsts[-1]), posteriors.shape[1]
    column_of = np.repeat(np.arange(len(firsts)), np.diff(answers.firsts))
    observed, margins = np.zeros((size, size)), np.zeros((k, size, len(firsts)))
    step = _CELLS_IN_SLICE // size
    for rows in (slice(at, at + step) for at in range(0, len(weights), step)):
        checkpoint()
        codes = np.array([each[rows] for each in answers.codes])
        given = (codes[column_of] == (np.arange(size) - firsts[column_of])[:, None]).astype(float)
        observed += given * weights[rows] @ given.T
        answered = codes != MISSING
        if answered.all():
            margins += (given @ (posteriors[rows] * weights[rows, None])).T[:, :, None]
        else:
            for c in range(k):
                margins[c] += given @ (answered * (posteriors[rows, c] * weights[rows])).T
    expected = np.zeros((size, size))
    for margin in margins:
        shares = margin / np.maximum(np.add.reduceat(margin, firsts), 1e-200)[column_of]
        expected += margin[:, column_of] * shares[:, column_of].T
    terms = (observed - expected) ** 2 / np.maximum(expected, 1e-200)
    free = np.add.reduceat(margins.sum(axis=0) > 0, firsts, dtype=np.intp).clip(1) - 1
    return np.add.reduceat(np.add.reduceat(terms, firsts), firsts, axis=1), free * free.T
