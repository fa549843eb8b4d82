"""How columns of each kind depend on latent traits.

Each column has one or more *scores*, and each score a linear predictor η in the traits. A row's
log probability at a node is then linear in a few features of the row, so the likelihood of all
rows at all nodes is one matrix product. Moustaki and Knott (2000).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import digamma, gammaln

from partita.core.data.table import Column, Table
from partita.core.numerics.arrays import Floats

_LEAST_SHARE = 1e-9
_LEAST_VARIANCE = 0.01
"""Of a measurement around the traits. With less, single nodes could sit on tied values."""
_STEEPEST = 6.0
"""The log odds of an answer over the last, for one SD of a trait: a loading of about 0.96.
Without a limit, items could turn a trait into steps, which are classes."""


class Terms(NamedTuple):
    constant: float
    """The part of the log-likelihood that is the same at all nodes."""
    coefficients: Floats
    """(features, nodes)."""
    gradient: Callable[[Floats], tuple[Floats, Floats]]
    """From the features' expected totals at each node: by the items' own parameters, and by η."""


class Items(ABC):
    """Columns of one kind. Their own parameters are all 0 at independence, and of like scale."""

    scores: Floats
    """(rows, scores): standardised, and 0 where missing."""
    features: Floats
    size: int
    n_params: int

    def steepest(self) -> Floats:
        """For each score, the largest loading on a trait."""
        return np.full(self.scores.shape[1], np.inf)

    def counts(self, weights: Floats) -> Floats:
        """The total weight of each value, as far as `terms` needs it."""
        return np.empty(0)

    @abstractmethod
    def terms(self, own: Floats, predictors: Floats, counts: Floats) -> Terms:
        """`predictors` are the (scores, nodes) η."""

    @abstractmethod
    def draw(self, own: Floats, predictors: Floats, rng: np.random.Generator) -> Floats:
        """(columns, nodes): one simulated value at each, a category by its position."""


class Categories(Items):
    """P(h) ∝ exp(aₕ + sₕ·η). An ordered item has one score, its position (Muraki, 1992); any
    other has one for each category but the first (Bock, 1972)."""

    def __init__(self, columns: Sequence[Column], weights: Floats, in_order: bool) -> None:
        counts = [column.counts(weights) for column in columns]
        shares = [each / (each.sum() or 1) + _LEAST_SHARE for each in counts]
        codings = [
            _coding(each, in_order and column.kind == "ordinal")
            for column, each in zip(columns, shares, strict=True)
        ]
        self.scores = np.hstack(
            [
                np.vstack([coding, np.zeros(coding.shape[1])])[column.values]
                for column, coding in zip(columns, codings, strict=True)
            ]
        )
        answered = np.column_stack([column.answered() for column in columns])
        self.features = np.hstack([self.scores, answered])
        self.columns, self.shares = columns, np.concatenate(shares)
        self.unit = (self.shares + 1 / weights.sum()) ** -0.5
        self.item = np.repeat(np.arange(len(columns)), [len(each) for each in counts])
        self.starts = np.flatnonzero(np.diff(self.item, prepend=-1))
        self.coding = sparse.csr_array(sparse.block_diag(codings))
        self.steps = np.concatenate([np.ptp(each, axis=0) / (len(each) - 1) for each in codings])
        self.decoding = self.coding.T.tocsr()
        self.size, self.n_params = len(self.item), len(self.item) - len(columns)

    def steepest(self) -> Floats:
        return np.asarray(_STEEPEST / self.steps)

    def counts(self, weights: Floats) -> Floats:
        return np.concatenate([column.counts(weights) for column in self.columns])

    def terms(self, own: Floats, predictors: Floats, counts: Floats) -> Terms:
        intercepts = np.log(self.shares) + self.unit * own
        probabilities, log_totals = self._softmax(intercepts, predictors)

        def gradient(totals: Floats) -> tuple[Floats, Floats]:
            scored, answered = totals[: len(predictors)], totals[len(predictors) :]
            expected = probabilities * answered[self.item]
            surplus = counts - expected.sum(axis=1)
            return self.unit * surplus, scored - self.decoding @ expected

        return Terms(counts @ intercepts, np.vstack([predictors, -log_totals]), gradient)

    def draw(self, own: Floats, predictors: Floats, rng: np.random.Generator) -> Floats:
        probabilities = self._softmax(np.log(self.shares) + self.unit * own, predictors)[0]
        bounds = [each[:-1].cumsum(axis=0) for each in np.split(probabilities, self.starts[1:])]
        return np.array([(rng.random(each.shape[1]) > each).sum(axis=0) for each in bounds], float)

    def _softmax(self, intercepts: Floats, predictors: Floats) -> tuple[Floats, Floats]:
        logits = intercepts[:, None] + self.coding @ predictors
        highest = np.maximum.reduceat(logits, self.starts)
        odds = np.exp(np.maximum(logits - highest[self.item], -50))
        totals = np.add.reduceat(odds, self.starts)
        return odds / totals[self.item], highest + np.log(totals)


def _coding(shares: Floats, in_order: bool) -> Floats:
    """(categories, scores): uncorrelated scores of mean 0 and variance 1."""
    size, roots = len(shares), np.sqrt(shares)[:, None]
    given = np.arange(size)[:, None] if in_order else np.eye(size)[:, 1:]
    return np.asarray(np.linalg.qr(np.hstack([roots, roots * given]))[0][:, 1:] / roots)


class Normals(Items):
    """Standardised measurements, normal around μ + η."""

    def __init__(self, columns: Sequence[Column], weights: Floats) -> None:
        values = np.column_stack([column.values for column in columns])
        self.scores = np.nan_to_num(values)
        self.features = np.hstack([~np.isnan(values), self.scores, self.scores**2])
        self.size = self.n_params = 2 * len(columns)

    def terms(self, own: Floats, predictors: Floats, counts: Floats) -> Terms:
        means, variances = self._moments(own, predictors)
        level = means**2 / variances + np.log(2 * np.pi * variances)
        coefficients = [-level / 2, means / variances, np.zeros_like(means) - 0.5 / variances]

        def gradient(totals: Floats) -> tuple[Floats, Floats]:
            count, first, second = totals.reshape(3, *means.shape)
            by_mean = (first - count * means) / variances
            squares = (second - 2 * means * first + count * means**2) / variances
            by_spread = (squares - count) / 2 * (1 - _LEAST_VARIANCE / variances)
            return np.concatenate([by_mean.sum(axis=1), by_spread.sum(axis=1)]), by_mean

        return Terms(0.0, np.vstack(coefficients), gradient)

    def draw(self, own: Floats, predictors: Floats, rng: np.random.Generator) -> Floats:
        means, variances = self._moments(own, predictors)
        return rng.normal(means, np.sqrt(variances))

    def _moments(self, own: Floats, predictors: Floats) -> tuple[Floats, Floats]:
        centres, spreads = own.reshape(2, -1, 1)
        return centres + predictors, _LEAST_VARIANCE + np.exp(spreads.clip(-30, 30))


class Counts(Items):
    """Negative binomial around a mean in proportion to exp(η), so overdispersion needs no class."""

    def __init__(self, columns: Sequence[Column], weights: Floats) -> None:
        values = np.column_stack([column.values for column in columns])
        answered, events = ~np.isnan(values), np.nan_to_num(values)
        totals = (weights @ answered).clip(_LEAST_SHARE)
        means = (weights @ events / totals).clip(_LEAST_SHARE)
        centred = (events - means) * answered
        variances = np.maximum(weights @ centred**2 / totals, 1.1 * means)
        self.scores = centred / np.sqrt(variances)
        self.features = np.hstack([answered, events])
        self.means, self.sizes = means[:, None], (means**2 / (variances - means))[:, None]
        self.unit = np.sqrt(variances)[:, None] / self.means
        found = [np.unique(each, return_inverse=True) for each in events.T]
        self.distinct = np.concatenate([each[0] for each in found])
        self.column = np.repeat(np.arange(len(columns)), [len(each[0]) for each in found])
        self.positions = [each[1] for each in found]
        self.size = self.n_params = 2 * len(columns)

    def counts(self, weights: Floats) -> Floats:
        return np.concatenate([np.bincount(each, weights) for each in self.positions], dtype=float)

    def terms(self, own: Floats, predictors: Floats, counts: Floats) -> Terms:
        means, sizes = self._moments(own, predictors)
        size, log_failure = sizes[self.column, 0], -np.log1p(means / sizes)
        ways = gammaln(self.distinct + size) - gammaln(size) - gammaln(self.distinct + 1)

        def gradient(totals: Floats) -> tuple[Floats, Floats]:
            count, events = totals.reshape(2, *means.shape)
            surplus = (events - count * means) / (sizes + means)
            by_ways = counts * (digamma(self.distinct + size) - digamma(size))
            by_size = np.bincount(self.column, by_ways) + (count * log_failure - surplus).sum(
                axis=1
            )
            by_mean = self.unit * sizes * surplus
            return np.concatenate([by_mean.sum(axis=1), 3 * sizes[:, 0] * by_size]), by_mean

        coefficients = np.vstack([sizes * log_failure, -np.log1p(sizes / means)])
        return Terms(counts @ ways, coefficients, gradient)

    def draw(self, own: Floats, predictors: Floats, rng: np.random.Generator) -> Floats:
        means, sizes = self._moments(own, predictors)
        return rng.poisson(rng.gamma(sizes, means / sizes).clip(0, 1e15)).astype(float)

    def _moments(self, own: Floats, predictors: Floats) -> tuple[Floats, Floats]:
        centres, spreads = own.reshape(2, -1, 1)
        means = self.means * np.exp((self.unit * (centres + predictors)).clip(-40, 40))
        return means, self.sizes * np.exp((3 * spreads).clip(-15, 15))


def by_kind(table: Table) -> tuple[list[Column], list[Column], list[Column]]:
    """The categorical columns, the measurements and the counts."""
    return (
        [column for column in table.columns if column.is_categorical],
        [column for column in table.columns if column.kind == "continuous"],
        [column for column in table.columns if column.kind == "count"],
    )


def items_of(table: Table, in_order: bool) -> list[Items]:
    """Those of the kinds that the table has, in the order of `by_kind`."""
    categorical, measured, counted = by_kind(table)
    found: list[Items] = []
    if categorical:
        found.append(Categories(categorical, table.weights, in_order))
    if measured:
        found.append(Normals(measured, table.weights))
    if counted:
        found.append(Counts(counted, table.weights))
    return found
