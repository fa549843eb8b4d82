"""Distances between the rows of a table."""

from collections.abc import Callable
from functools import partial

import numpy as np

from partita.core.data.table import Table
from partita.core.errors import InputError, unknown_name
from partita.core.messages import option
from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.kernels import kernel
from partita.core.numerics.parallel import parallel_map
from partita.core.reading.abundances import holds_abundances
from partita.core.reading.contents import is_frequency_table, is_unordered
from partita.core.trees.similarity.pairs import condensed, pair_at, pair_count, ratio, row_starts

_OF_NUMBERS = (
    *("euclidean", "seuclidean", "sqeuclidean", "cityblock", "chebyshev", "mahalanobis"),
    *("cosine", "correlation", "canberra", "braycurtis", "jensenshannon"),
)
_OF_YES_AND_NO = "jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule"
DISTANCES = ("gower", "affinity", "hamming", *_OF_NUMBERS, *_OF_YES_AND_NO)
_BAND, _TILE = 128, 512


def auto_distance(table: Table) -> tuple[str, str]:
    """The distance that suits a table, and the kind of data that calls for it."""
    if any(is_unordered(column) or not column.answered().all() for column in table.columns):
        return "gower", "mixed or missing"
    if is_frequency_table(table):
        return "affinity", "frequencies"
    if holds_abundances(table):
        return "affinity", "abundances"
    if all(column.is_categorical for column in table.columns):
        if len({len(column.categories) for column in table.columns}) == 1:
            return "euclidean", "one scale"
        return "gower", "several scales"
    return "seuclidean", "units"


def check_distance(table: Table, name: str) -> None:
    if name not in DISTANCES:
        raise unknown_name("distance between observations called", name, DISTANCES)
    if name == "gower":
        return
    for column in table.columns:
        fault = ""
        if not column.answered().all():
            fault = "has missing cells"
        elif is_unordered(column) and name != "hamming":
            fault = "holds unordered categories"
        elif name in _OF_YES_AND_NO and not np.isin(column.numbers(), (0, 1)).all():
            fault = "holds values other than 0 and 1"
        elif name in ("affinity", "jensenshannon") and column.numbers().min() < 0:
            fault = "has negative values"
        if fault:
            raise InputError(
                f"The distance {name!r} cannot be used: column {column.name!r} {fault}. Leave the "
                f"column out, or use {option('coefficient', 'gower')}."
            )


def row_distances(table: Table, name: str) -> Floats:
    """The condensed distances between rows; NaN where one is undefined."""
    values = np.ascontiguousarray(table.numbers())
    if name == "gower":
        return condensed(table.rows, _gower(values, np.array([*map(is_unordered, table.columns)])))
    if name == "affinity":
        with np.errstate(invalid="ignore"):
            roots = np.sqrt(values / values.sum(axis=1, keepdims=True))
        return condensed(table.rows, lambda a, b: np.maximum(1 - roots[a] @ roots[b].T, 0))
    # These two depend on the whole table, which a band of rows does not show.
    if name == "seuclidean":
        values, name = values * ratio(1.0, values.std(axis=0, ddof=1)), "euclidean"
    elif name == "mahalanobis":
        left, singular, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
        values = left[:, singular > 1e-10 * singular[0]] * np.sqrt(table.rows - 1)
        name = "euclidean"
    if name == "euclidean":
        return _euclidean(values)
    from scipy.spatial.distance import cdist

    measure = partial(cdist, metric=name)
    return condensed(table.rows, lambda a, b: measure(values[a], values[b]))


def _euclidean(values: Floats) -> Floats:
    """Euclidean distances from differences: products would lose the digits of similar rows."""
    rows, columns = values.shape
    across = np.zeros((columns + -columns % 4, rows))
    across[:columns] = values.T
    distances, starts = np.empty(pair_count(rows)), row_starts(rows)
    parallel_map(partial(_fill_euclidean, across, starts, distances), range(0, rows, _BAND))
    return distances


@kernel
def _fill_euclidean(across: Floats, starts: Ints, distances: Floats, first: int) -> None:
    """Fill the distances of a band of rows to later rows, a tile and four columns at a time."""
    rows = len(starts)
    for tile in range(first, rows, _TILE):
        end = min(tile + _TILE, rows)
        for row in range(first, min(first + _BAND, end - 1)):
            begin = max(tile, row + 1)
            sums = distances[starts[row] + begin : starts[row] + end]
            sums[:] = 0
            for c in range(0, len(across), 4):
                w, x = across[c, begin:end], across[c + 1, begin:end]
                y, z = across[c + 2, begin:end], across[c + 3, begin:end]
                w0, x0 = across[c, row], across[c + 1, row]
                y0, z0 = across[c + 2, row], across[c + 3, row]
                for at in range(len(sums)):
                    half = (w[at] - w0) ** 2 + (x[at] - x0) ** 2
                    sums[at] += half + ((y[at] - y0) ** 2 + (z[at] - z0) ** 2)
            for at in range(len(sums)):
                sums[at] = np.sqrt(sums[at])


def undefined_distance(distances: Floats, table: Table, name: str) -> InputError:
    pair = np.array(pair_at(table.rows, int(np.isfinite(distances).argmin())))
    first, second = 1 + (pair if table.source_rows is None else table.source_rows[pair])
    cause = "they share no answered column" if name == "gower" else "one is all 0 or constant"
    return InputError(
        f"The distance {name!r} between data rows {first} and {second} is undefined: {cause}. "
        f"Remove one of them, or choose another distance with {option('coefficient')}."
    )


def _gower(values: Floats, is_nominal: np.ndarray) -> Callable[[slice, slice], Floats]:
    """Gower's distance: the mean mismatch or |x − y| / range, over the shared columns."""
    from scipy.spatial.distance import cdist

    gaps = np.isnan(values)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    values = np.where(is_nominal, values + 1, (values - low) * ratio(1.0, high - low))
    values[gaps] = 0
    numbers, codes = (np.ascontiguousarray(values[:, kind]) for kind in (~is_nominal, is_nominal))
    # A gap is held as 0, so against an answer it adds that answer's size, or one mismatch.
    patchy = gaps.any(axis=0)
    absent = gaps[:, patchy].astype(np.float64)
    sizes = np.where(is_nominal, ~gaps, values)[:, patchy]

    def band(a: slice, b: slice) -> Floats:
        total: Floats = np.asarray(cdist(numbers[a], numbers[b], "cityblock"))
        if codes.size:
            total += cdist(codes[a], codes[b], "hamming") * codes.shape[1]
        if not patchy.any():
            return total / len(is_nominal)
        total -= sizes[a] @ absent[b].T + absent[a] @ sizes[b].T
        shared = (~patchy).sum() + (1 - absent[a]) @ (1 - absent[b]).T
        return np.asarray(np.maximum(total, 0) / np.where(shared > 0, shared, np.nan))

    return band
