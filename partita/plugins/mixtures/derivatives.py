"""Exact derivatives for columns that are independent within a class."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from partita.core.classes.model.derivatives import Derivatives, Label
from partita.core.classes.model.layout import Parameters
from partita.core.numerics.arrays import Floats
from partita.plugins.mixtures.encoding import Encoding
from partita.plugins.mixtures.items.nominal import ON_BOUNDARY, Item, Move


@dataclass(frozen=True, eq=False)
class IndependentDerivatives(Derivatives):
    coded: Encoding
    parameters: Parameters
    equal_variances: bool

    def labels(self) -> list[Label]:
        coded = self.coded
        return [
            *(label for item in coded.categorical.all for label in item.labels()),
            *(Label(column.name, "mean") for column in coded.normals),
            *(Label(column.name, "variance", "positive") for column in coded.normals),
            *(Label(column.name, "mean", "positive") for column in coded.counts),
        ]

    def gradients(self, rows: slice) -> Floats:
        means, variances, rates = self._by_family()
        values, events = np.hsplit(self.coded.numbers[rows], [len(self.coded.normals)])
        away = (values[:, None] - means) / variances
        numeric = np.concatenate(
            [away, (away**2 - 1 / variances) / 2, events[:, None] / rates - 1], 2
        )
        of_items = [
            # A missing answer's code, −1, picks the added row of zeros.
            np.pad(item.slopes(own).swapaxes(0, 1), [(0, 1), (0, 0), (0, 0)])[
                item.column.values[rows]
            ]
            for item, own in self.coded.categorical.parts(self.parameters)
        ]
        return np.concatenate([*of_items, np.nan_to_num(numeric)], axis=2)

    def curvature(self, counts: Floats) -> Floats:
        means, variances, rates = self._by_family()
        coded, first = self.coded, self.coded.categorical.starts[-1]
        values, events = np.hsplit(coded.numbers, [len(coded.normals)])
        sizes, sums, squares = (
            np.array(
                [w @ np.nan_to_num(power(values - m)) for w, m in zip(counts.T, means, strict=True)]
            )
            for power in (np.isfinite, np.positive, np.square)
        )
        diagonal = np.hstack(
            [
                np.zeros((len(means), first)),
                -sizes / variances,
                (sizes / 2 - squares / variances) / variances**2,
                -(counts.T @ np.nan_to_num(events)) / rates**2,
            ]
        )
        second = diagonal[:, :, None] * np.eye(diagonal.shape[1])
        mean = first + np.arange(len(coded.normals))
        second[:, mean, mean + len(mean)] = second[:, mean + len(mean), mean] = -sums / variances**2
        for item, start, own, answers in self._items(counts):
            span = slice(start, start + item.size)
            second[:, span, span] = item.curvature(own, answers)
        return np.asarray(second)

    def directions(self, counts: Floats) -> Floats:
        means, _, rates = self._by_family()
        (k, normals), first, sizes = means.shape, self.coded.categorical.starts[-1], counts.sum(0)
        moves: list[Move] = [
            {(c, start + at): step for (c, at), step in move.items()}
            for item, start, own, answers in self._items(counts)
            for move in item.moves(own, answers)
        ]
        for c in range(k):
            own = normals * (1 if self.equal_variances else 2)
            moves += [{(c, first + at): 1} for at in range(own)]
            inside = np.flatnonzero(rates[c] * sizes[c] > ON_BOUNDARY)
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
        names = ("means", "variances", "rates")
        return [self.parameters.get(name, none) for name in names]

    def _items(self, counts: Floats) -> Iterator[tuple[Item, int, Floats, Floats]]:
        """Each item; where its parameters begin; their values; and its answers' counts by class."""
        items = self.coded.categorical
        for (item, own), start in zip(items.parts(self.parameters), items.starts, strict=False):
            yield item, start, own, np.array([item.column.counts(each) for each in counts.T])
