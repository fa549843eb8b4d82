"""Exact derivatives for columns that are independent within a class."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from partita.core.classes.model.derivatives import Derivatives, Label
from partita.core.classes.model.layout import Parameters
from partita.core.numerics.arrays import Floats
from partita.plugins.mixtures.encoding import Encoding

_ON_BOUNDARY = 1e-3
"""A probability or a rate is taken for 0 where its class expects fewer such events than this."""


@dataclass(frozen=True, eq=False)
class IndependentDerivatives(Derivatives):
    coded: Encoding
    parameters: Parameters
    equal_variances: bool

    def labels(self) -> list[Label]:
        coded = self.coded
        return [
            *(Label(i.name, answer, "probability") for i in coded.items for answer in i.categories),
            *(Label(column.name, "mean") for column in coded.normals),
            *(Label(column.name, "variance", "positive") for column in coded.normals),
            *(Label(column.name, "mean", "positive") for column in coded.counts),
        ]

    def gradients(self, rows: slice) -> Floats:
        probabilities, means, variances, rates = self._by_family()
        chosen, values, events = self._data(rows)
        away = (values[:, None] - means) / variances
        numeric = np.concatenate(
            [away, (away**2 - 1 / variances) / 2, events[:, None] / rates - 1], 2
        )
        return np.concatenate([chosen[:, None] / probabilities, np.nan_to_num(numeric)], axis=2)

    def curvature(self, counts: Floats) -> Floats:
        probabilities, means, variances, rates = self._by_family()
        coded, first = self.coded, probabilities.shape[1]
        values, events = np.hsplit(coded.numbers, [len(coded.normals)])
        sizes, sums, squares = (
            np.array(
                [w @ np.nan_to_num(power(values - m)) for w, m in zip(counts.T, means, strict=True)]
            )
            for power in (np.isfinite, np.positive, np.square)
        )
        diagonal = np.hstack(
            [
                -self._answers(counts) / probabilities**2,
                -sizes / variances,
                (sizes / 2 - squares / variances) / variances**2,
                -(counts.T @ np.nan_to_num(events)) / rates**2,
            ]
        )
        second = diagonal[:, :, None] * np.eye(diagonal.shape[1])
        mean = first + np.arange(len(coded.normals))
        second[:, mean, mean + len(mean)] = second[:, mean + len(mean), mean] = -sums / variances**2
        return second

    def directions(self, counts: Floats) -> Floats:
        probabilities, means, _, rates = self._by_family()
        (k, first), normals = probabilities.shape, means.shape[1]
        sizes, answers = counts.sum(axis=0), self._answers(counts)
        moves: list[dict[tuple[int, int], float]] = []
        for c in range(k):
            for start, end in pairwise(self.coded.item_starts):
                usual = start + int(answers[c, start:end].argmax())
                inside = start + np.flatnonzero(answers[c, start:end] > _ON_BOUNDARY)
                moves += [{(c, at): 1, (c, usual): -1} for at in inside if at != usual]
            own = normals * (1 if self.equal_variances else 2)
            moves += [{(c, first + at): 1} for at in range(own)]
            inside = np.flatnonzero(rates[c] * sizes[c] > _ON_BOUNDARY)
            moves += [{(c, first + 2 * normals + at): 1} for at in inside]
        if self.equal_variances:
            moves += [{(c, first + normals + at): 1 for c in range(k)} for at in range(normals)]
        directions = np.zeros((k, first + 2 * normals + rates.shape[1], len(moves)))
        for number, move in enumerate(moves):
            for (c, at), step in move.items():
                directions[c, at, number] = step
        return directions

    def _by_family(self) -> list[Floats]:
        none = np.empty((len(next(iter(self.parameters.values()))), 0))
        names = ("probabilities", "means", "variances", "rates")
        return [self.parameters.get(name, none) for name in names]

    def _data(self, rows: slice) -> tuple[Floats, Floats, Floats]:
        """Indicators of the answers given; the measurements; the counts."""
        coded = self.coded
        values, events = np.hsplit(coded.numbers[rows], [len(coded.normals)])
        chosen = [
            item.values[rows, None] == np.arange(len(item.categories)) for item in coded.items
        ]
        return np.hstack([np.empty((len(values), 0)), *chosen]), values, events

    def _answers(self, counts: Floats) -> Floats:
        """(k, categories): how often each class is expected to have given each answer."""
        return np.array([self.coded.counts_of(weights) for weights in counts.T])
