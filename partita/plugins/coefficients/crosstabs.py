"""Statistics of the cross-tabulations of all pairs, a stack of tables at a time."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement

import numpy as np

from partita.core.data.table import Column
from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.kernels import kernel
from partita.core.numerics.parallel import parallel_map
from partita.core.trees.similarity.pairs import pair_count, pair_positions
from partita.plugins.coefficients.codes import dense_codes

_CELLS_IN_A_STACK = 1 << 17
_ROWS_IN_A_STACK = 1 << 27


def over_crosstabs(
    columns: Sequence[Column],
    weights: Floats,
    statistics: Callable[[Floats], tuple[Floats, Floats]],
) -> Floats:
    """Two condensed vectors: what `statistics` makes of (rows, columns, pairs) weighted counts.

    Tables are padded with empty rows and columns. Each pair counts the rows that it shares.
    """
    codes, sizes = dense_codes(columns)
    results = np.empty((2, pair_count(len(codes))))

    def cross(left: Ints, right: Ints) -> None:
        height, width = max(sizes[left].max(), 2) + 1, max(sizes[right].max(), 2) + 1
        partners = np.arange(len(left))[::-1] if left is right else np.full(len(left), len(right))
        ends = partners.cumsum()
        step = max(1, min(_CELLS_IN_A_STACK // (height * width), _ROWS_IN_A_STACK // len(weights)))

        def fill(start: int) -> None:
            pairs = np.arange(start, min(start + step, ends[-1]))
            owners = ends.searchsorted(pairs, side="right")
            first, second = left[owners], right[pairs - ends[owners]]
            tables = np.zeros((len(pairs), height, width))
            _tally(codes, weights, first, second, tables)
            stack = np.ascontiguousarray(tables[:, 1:, 1:].transpose(1, 2, 0))
            results[:, pair_positions(len(codes), first, second)] = statistics(stack)

        parallel_map(fill, range(0, ends[-1], step))

    # Variables with about as many categories go together, so that padding costs little.
    classes = np.ceil(np.log2(np.maximum(sizes, 2)))
    groups = [np.flatnonzero(classes == each) for each in np.unique(classes)]
    for left, right in combinations_with_replacement(groups, 2):
        cross(left, right)
    return results


@kernel
def _tally(codes: Ints, weights: Floats, first: Ints, second: Ints, tables: Floats) -> None:
    """Add each row's weight to its cell, for each pair; row and column 0 take the missing."""
    for pair in range(len(first)):
        x, y, table = codes[first[pair]], codes[second[pair]], tables[pair]
        for row in range(len(weights)):
            table[x[row], y[row]] += weights[row]
