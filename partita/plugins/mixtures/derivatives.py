"""Exact derivatives for columns that are independent within a class."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from partita.core.classes.model.derivatives import Derivatives, Label
from partita.core.classes.model.layout import Parameters
from partita.core.numerics.arrays import Floats
from partita.plugins.mixtures.encoding import Encoding
from partita.plugins.mixtures.items.nominal import ON_BOUNDARY, Item, Move
from partita.plugins.mixtures.normal_derivatives import OfVariances


@dataclass(frozen=True, eq=False)
class IndependentDerivatives(Derivatives):
    coded: Encoding
    parameters: Parameters
    of_normals: OfVariances

    def labels(self) -> list[Label]:
        coded = self.coded
        return [
            *(label for item in coded.categorical.all for label in item.labels()),
            *self.of_normals.labels(),
            *(Label(column.name, "mean", "positive") for column in coded.counts),
        ]

    def gradients(self, rows: slice) -> Floats:
        of_counts = np.nan_to_num(self._events[rows, None] / self._rates - 1)
        of_items = [
            # A missing answer's code, −1, picks the added row of zeros.
            np.pad(item.slopes(own).swapaxes(0, 1), [(0, 1), (0, 0), (0, 0)])[
                item.column.values[rows]
            ]
            for item, own in self.coded.categorical.parts(self.parameters)
        ]
        return np.concatenate([*of_items, self.of_normals.gradients(rows), of_counts], axis=2)

    def curvature(self, counts: Floats) -> Floats:
        normals, first = self.of_normals.curvature(counts), self.coded.categorical.starts[-1]
        after = first + normals.shape[1]
        of_counts = -(counts.T @ np.nan_to_num(self._events)) / self._rates**2
        diagonal = np.pad(of_counts, [(0, 0), (after, 0)])
        second = diagonal[:, :, None] * np.eye(diagonal.shape[1])
        second[:, first:after, first:after] = normals
        for item, start, own, answers in self._items(counts):
            span = slice(start, start + item.size)
            second[:, span, span] = item.curvature(own, answers)
        return np.asarray(second)

    def directions(self, counts: Floats) -> Floats:
        normals, first = self.of_normals.directions(counts), self.coded.categorical.starts[-1]
        after, (k, rates) = first + normals.shape[1], self._rates.shape
        moves: list[Move] = [
            {(c, start + at): step for (c, at), step in move.items()}
            for item, start, own, answers in self._items(counts)
            for move in item.moves(own, answers)
        ]
        inside = np.argwhere(self._rates * counts.sum(axis=0)[:, None] > ON_BOUNDARY)
        moves += [{(c, after + at): 1} for c, at in inside]
        directions = np.zeros((k, after + rates, len(moves) + normals.shape[2]))
        directions[:, first:after, len(moves) :] = normals
        for number, move in enumerate(moves):
            for (c, at), step in move.items():
                directions[c, at, number] = step
        return directions

    @property
    def _rates(self) -> Floats:
        return self.parameters.get(
            "rates", np.empty((len(next(iter(self.parameters.values()))), 0))
        )

    @property
    def _events(self) -> Floats:
        return self.coded.numbers[:, len(self.coded.normals) :]

    def _items(self, counts: Floats) -> Iterator[tuple[Item, int, Floats, Floats]]:
        """Each item; where its parameters begin; their values; and its answers' counts by class."""
        items = self.coded.categorical
        for (item, own), start in zip(items.parts(self.parameters), items.starts, strict=False):
            yield item, start, own, np.array([item.column.counts(each) for each in counts.T])
