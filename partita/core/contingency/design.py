"""The linear algebra of a model on the cells that can have a positive fitted count."""

from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from partita.core.contingency.model import Model, Term
from partita.core.numerics.arrays import Bools, Floats, Ints

MOST_MARGINAL_CELLS = 3000
MOST_ENTRIES = 20_000_000
_RANK_TOLERANCE = 1e-10


def margin(counts: Floats, term: Term) -> Floats:
    """The table summed over the other axes, in a shape that broadcasts to it."""
    others = tuple(axis for axis in range(counts.ndim) if axis not in term)
    return np.asarray(counts.sum(axis=others, keepdims=True))


def marginal_cells(model: Model, shape: tuple[int, ...]) -> int:
    return sum(prod(shape[axis] for axis in term) for term in model)


def is_tractable(model: Model, shape: tuple[int, ...]) -> bool:
    """Whether a Design of this size is within the limits."""
    small = marginal_cells(model, shape) <= MOST_MARGINAL_CELLS
    return small and len(model) * prod(shape) <= MOST_ENTRIES


class Design:
    """The design matrix: a row for each cell in `support`, a column for each marginal cell."""

    def __init__(self, model: Model, support: Bools) -> None:
        self.width = 0
        self.columns: Ints = np.empty((len(model), np.count_nonzero(support)), np.uint32)
        """For each term and cell, the one column that is 1."""
        for at, term in enumerate(model):
            shape = [size if axis in term else 1 for axis, size in enumerate(support.shape)]
            numbers = np.arange(self.width, self.width + prod(shape)).reshape(shape)
            self.columns[at] = np.broadcast_to(numbers, support.shape)[support]
            self.width += numbers.size

    @cached_property
    def rank(self) -> int:
        values = np.linalg.eigvalsh(self._gram(np.ones(self.columns.shape[1])))
        return int((values > _RANK_TOLERANCE * values[-1]).sum())

    def leverages(self, fitted: Floats) -> Floats:
        """The diagonal of the hat matrix of the Poisson regression."""
        gram = self._gram(fitted)
        scale = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))
        values, vectors = np.linalg.eigh(gram / scale / scale[:, None])
        kept = values > np.finfo(float).eps * len(values) * values[-1]
        kept[: -self.rank] = False
        root = vectors[:, kept] / np.sqrt(values[kept]) / scale[:, None]
        inverse = root @ root.T
        total = np.zeros(len(fitted))
        for columns in self.columns:
            total += inverse[columns, self.columns].sum(axis=0)
        return total * fitted

    def vanishing(self, occupied: Bools) -> Bools:
        """The empty cells whose fitted counts tend to 0 (Fienberg and Rinaldo, 2012).

        They are those that some direction of the parameters lowers, while it raises no cell and
        leaves the occupied ones alone.
        """
        lost = np.zeros(len(occupied), bool)
        values, vectors = np.linalg.eigh(self._gram(occupied.astype(np.float64)))
        free = vectors[:, values <= _RANK_TOLERANCE * values[-1]]
        if self.width - free.shape[1] == self.rank:
            return lost
        from scipy import optimize, sparse

        # Directions that move no cell at all would only slow the programme down.
        moving = np.linalg.eigh(free.T @ self._gram(np.ones(len(occupied))) @ free)[1]
        count = self.rank - (self.width - free.shape[1])
        moves = self._matrix[~occupied] @ (free @ moving[:, -count:])
        moves[np.abs(moves) < _RANK_TOLERANCE] = 0
        moved = moves.any(axis=1)
        cells = int(moved.sum())
        best = optimize.linprog(
            np.r_[np.zeros(count), -np.ones(cells)],
            A_ub=sparse.hstack([sparse.csr_array(moves[moved]), sparse.eye_array(cells)]),
            b_ub=np.zeros(cells),
            bounds=[(None, None)] * count + [(0, 1)] * cells,
        )
        if not best.success:
            raise ArithmeticError(f"The empty cells could not be sorted out: {best.message}")
        lost[np.flatnonzero(~occupied)[moved]] = best.x[count:] > 0.5
        return lost

    def _gram(self, weights: Floats) -> Floats:
        return np.asarray((self._matrix.T @ (self._matrix * weights[:, None])).toarray())

    @cached_property
    def _matrix(self) -> Any:
        from scipy import sparse

        terms, cells = self.columns.shape
        entries = np.ones(terms * cells), self.columns.T.ravel(), np.arange(cells + 1) * terms
        return sparse.csr_array(entries, shape=(cells, self.width))
