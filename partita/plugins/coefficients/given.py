"""A table that already is a similarity, correlation or covariance matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Floats, Ints
from partita.core.plugins.base import parameter
from partita.core.trees.similarity.coefficient import Coefficient, similarity_of
from partita.core.trees.similarity.directions import leading_signs
from partita.core.trees.similarity.links import two_sided
from partita.core.trees.similarity.matrix import Similarity
from partita.core.trees.similarity.pairs import FEWEST_SHARED_ROWS, condensed
from partita.plugins.coefficients.square import TOLERANCE, read_square


@dataclass(frozen=True)
class GivenMatrix(Coefficient):
    """Similarities that you already have, such as a published correlation matrix.

    Give the file with the option `matrix`. With `n`, the values are correlations of that many rows.
    With `absolute` only their size counts. There are no rows to resample, so there is no bootstrap
    and no p-value.
    """

    name = "matrix"
    n: int = parameter(0, low=0)
    absolute: bool = False

    def check(self, table: Table) -> None:
        similarity_of(table, self)

    def correlations(self, table: Table) -> None:
        """The table's rows are no observations."""

    def similarity(self, table: Table, seed: int) -> Similarity:
        return GivenSimilarity(table, self.n, self.absolute)


class GivenSimilarity(Similarity):
    """The similarity of a given matrix.

    Without n there is no null distribution, so the global scale standardises s itself.
    """

    def __init__(self, table: Table, n: int, absolute: bool) -> None:
        super().__init__(table)
        if 0 < n < FEWEST_SHARED_ROWS:
            raise InputError(
                f"{option('n')} is the number of rows behind the matrix: 3 or more, not {n}."
            )
        self._n, self._absolute = n, absolute
        self._matrix = _normalised(read_square(table), self.names, must_correlate=n > 0)
        self._matrix.flags.writeable = False

    def square(self) -> Floats:
        """The whole matrix, with its signs."""
        return self._matrix

    def values(self) -> Floats:
        values = condensed(self.p, lambda rows, columns: self._matrix[rows, columns])
        return np.abs(values, out=values) if self._absolute else values

    def common_z(self) -> Floats:
        return np.asarray(self.s * np.sqrt(self._n - 1 if self._n else 1))

    def coverage(self) -> Floats:
        return np.ones(1)

    def local_z(self) -> Floats:
        if not self._n:
            raise InputError(
                "The local scale needs the number of rows behind the matrix. Give it with "
                f"{option('n')}, or use {option('scale', 'global')}."
            )
        return two_sided(self.z) if self._absolute else self.z

    def directions(self, members: Sequence[int] | Ints) -> Ints:
        if not self._absolute:
            return super().directions(members)
        within = self._matrix.take(members, axis=0).take(members, axis=1)
        return leading_signs(within.dot, [self.names[at] for at in members])


def _normalised(matrix: Floats, names: Sequence[str], *, must_correlate: bool) -> Floats:
    """Scale a matrix of covariances or other inner products to a diagonal of ones."""
    diagonal = matrix.diagonal().copy()
    blank = np.isnan(diagonal)
    if (diagonal == 0).all() and (matrix >= 0).all():
        raise InputError(
            "The matrix has zeros on its diagonal, so it seems to hold distances. Give "
            "similarities instead, such as 1 − distance / largest distance. If these are "
            "similarities already, leave the diagonal blank."
        )
    diagonal[blank] = 1
    np.fill_diagonal(matrix, diagonal)
    # Communalities or reliabilities on the diagonal of a correlation matrix are no variances.
    if not blank.any() and diagonal.min() > 0 and diagonal.max() > 1 + TOLERANCE:
        roots = np.sqrt(diagonal)
        scaled = matrix / roots / roots[:, None]
        matrix = scaled if np.abs(scaled).max() <= 1 + TOLERANCE else matrix
    np.fill_diagonal(matrix, 1)
    if np.abs(matrix).max() <= 1 + TOLERANCE:
        return matrix.clip(-1, 1, out=matrix)
    if must_correlate:
        first, second = divmod(int(np.abs(matrix).argmax()), len(matrix))
        raise InputError(
            f"With {option('n')} the matrix must hold correlations or covariances, but "
            f"{names[first]!r} and {names[second]!r} have {matrix[first, second]:g}. Correct it, "
            f"or drop {option('n')}."
        )
    np.fill_diagonal(matrix, matrix.max())
    return matrix
