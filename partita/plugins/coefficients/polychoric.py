"""The correlation of the normal variables behind two ordinal items (Olsson's two steps, 1979)."""

from dataclasses import dataclass

import numpy as np

from partita.core.data.table import Table
from partita.core.numerics.arrays import Floats, Ints
from partita.core.trees.similarity.coefficient import Coefficient, Cost
from partita.core.trees.similarity.matrix import Similarity
from partita.core.trees.similarity.pairs import ratio
from partita.plugins.coefficients import bivariate_normal
from partita.plugins.coefficients.checks import limit_categories, require_order
from partita.plugins.coefficients.correlation import Correlated, root_of_n
from partita.plugins.coefficients.crosstabs import over_crosstabs

MOST_ANSWERS = 30
_LARGEST = 0.9999
_FAR = 12.0
"""Stands for the infinite threshold beside an empty end category."""
_RESOLVED = 1e-9
"""Smaller probabilities lose their digits when found as differences."""
_SETTLED = 1e-7
"""Newton's method doubles the digits at each step, so a step this small is the last."""
_MOST_STEPS = 60


@dataclass(frozen=True)
class Polychoric(Coefficient):
    """The correlation of the continuous traits that lie behind two rating items.

    Each item is taken to be a normal variable cut at thresholds. Coarse or skewed answers shrink
    Pearson's r; this estimate undoes that, if the traits are normal. It is unsteady in small
    samples. With `absolute` only its size counts. Olsson (1979).
    """

    name = "polychoric"
    bounds = -1, 1
    cost = Cost(1, 1, 9000)
    is_correlation = True
    absolute: bool = False

    def check(self, table: Table) -> None:
        require_order(table, self.name)
        limit_categories(table.columns, self.name, MOST_ANSWERS, "Use pearson or spearman")
        super().check(table)

    def similarity(self, table: Table, seed: int) -> Similarity:
        return _Latent(table, self.absolute)


class _Latent(Correlated):
    def values(self) -> Floats:
        return np.asarray(self._estimates()[0])

    def common_z(self) -> Floats:
        return np.asarray(self._estimates()[1] * root_of_n(self.table))

    def _estimates(self) -> Floats:
        def compute() -> Floats:
            both = over_crosstabs(self.table.columns, self.table.weights, _estimate)
            return np.abs(both, out=both) if self.absolute else both

        return self.once("estimates", compute)


def _estimate(tables: Floats) -> tuple[Floats, Floats]:
    """Estimate rho, and rho over its standard error for one row if the items are unrelated."""
    shares = ratio(tables, tables.sum(axis=(0, 1)))
    x, y = shares.sum(axis=1), shares.sum(axis=0)
    h, k = _thresholds(x), _thresholds(y)
    x_means, y_means = _latent_means(x, h), _latent_means(y, k)
    information = (x * x_means**2).sum(axis=0) * (y * y_means**2).sum(axis=0)
    varies = ((x > 0).sum(axis=0) > 1) & ((y > 0).sum(axis=0) > 1)
    score = (shares * x_means[:, None] * y_means).sum(axis=(0, 1))
    rho = ratio(score, information * varies).clip(-0.9, 0.9)
    # With no pair of rows against it, the likelihood rises all the way to the bound.
    perfect = _is_staircase(shares).astype(float) - _is_staircase(shares[::-1])
    free = varies & (perfect == 0)
    independent = x[:, None] * y
    rho[free] = _maximise(*(part[..., free] for part in (shares, independent, h[:, None], k, rho)))
    rho[~free] = (perfect * varies)[~free]
    return rho, rho * np.sqrt(information)


def _thresholds(shares: Floats) -> Floats:
    from scipy.special import ndtri

    below, above = shares.cumsum(axis=0)[:-1], shares[::-1].cumsum(axis=0)[-2::-1]
    cuts = ndtri(np.minimum(below, above)) * np.where(below < above, 1, -1)
    return np.asarray(cuts.clip(-_FAR, _FAR))


def _latent_means(shares: Floats, thresholds: Floats) -> Floats:
    heights = np.exp(-(thresholds**2) / 2) / np.sqrt(2 * np.pi)
    return ratio(-np.diff(heights, axis=0, prepend=0, append=0), shares)


def _is_staircase(shares: Floats) -> Floats:
    """Whether no two rows are discordant."""
    above_right = shares[:-1, :0:-1].cumsum(axis=0).cumsum(axis=1)
    return np.asarray((shares[1:, -2::-1] * above_right).sum(axis=(0, 1)) == 0)


def _maximise(shares: Floats, independent: Floats, h: Floats, k: Floats, rho: Floats) -> Floats:
    """Newton's method on all tables at once, with bisection where a step leaves its bracket."""
    result, active = rho.copy(), np.arange(len(rho))
    low, high = np.full(len(rho), -_LARGEST), np.full(len(rho), _LARGEST)
    for _ in range(_MOST_STEPS):
        if not len(active):
            break
        slope, curvature = _derivatives(shares, independent, h, k, rho)
        low, high = np.where(slope > 0, rho, low), np.where(slope < 0, rho, high)
        step = ratio(slope, -curvature)
        trusted = (curvature < 0) & (low <= rho + step) & (rho + step <= high)
        rho = result[active] = np.where(trusted, rho + step, (low + high) / 2)
        going = np.where(trusted, np.abs(step) > _SETTLED, high - low > _SETTLED**2)
        state = (shares, independent, h, k, rho, low, high)
        shares, independent, h, k, rho, low, high = (part[..., going] for part in state)
        active = active[going]
    return result


def _derivatives(
    shares: Floats, independent: Floats, h: Floats, k: Floats, rho: Floats
) -> tuple[Floats, Floats]:
    """The first two derivatives of the log-likelihood."""
    probabilities = independent + _cells(bivariate_normal.excess(h, k, rho))
    remote = (probabilities < _RESOLVED) & (shares > 0)
    probabilities = np.maximum(probabilities, _RESOLVED**2)
    density = np.exp(np.maximum(bivariate_normal.log_density(h, k, rho), -100))
    first = _cells(density) / probabilities
    second = _cells(density * bivariate_normal.density_slope(h, k, rho)) / probabilities
    if remote.any():
        cells, *exact = _of_remote_cells(np.array(remote.nonzero()), h[:, 0], k, rho)
        first[cells], second[cells] = exact
    return (shares * first).sum(axis=(0, 1)), (shares * (second - first**2)).sum(axis=(0, 1))


def _of_remote_cells(
    cells: Ints, h: Floats, k: Floats, rho: Floats
) -> tuple[tuple[Ints, ...], Floats, Floats]:
    """P′/P and P″/P of cells far off the diagonal, such as one careless answer to twin items."""
    h, k = (np.pad(cuts, [(1, 1), (0, 0)], constant_values=(-_FAR, _FAR)) for cuts in (h, k))
    row, column, pair = cells
    sign = np.where(rho[pair] < 0, -1, 1)
    x, y = h[[row, row, row + 1, row + 1], pair], sign * k[[column, column + 1] * 2, pair]
    off = (x < y).all(axis=0) | (x > y).all(axis=0)
    x, y, size = x[:, off], y[:, off], np.abs(rho[pair[off]])
    logs = bivariate_normal.log_density(x, y, size)
    corners = np.exp(logs - logs.max(axis=0)) * [[1], [-1], [-1], [1]]
    probability = -(corners * bivariate_normal.remainder(x, y, size)).sum(axis=0)
    bend = (corners * bivariate_normal.density_slope(x, y, size)).sum(axis=0)
    return tuple(cells[:, off]), sign[off] * corners.sum(axis=0) / probability, bend / probability


def _cells(corners: Floats) -> Floats:
    """The cells' probabilities, from a function of corners that is 0 at infinite thresholds."""
    rows, columns, pairs = corners.shape
    cells = np.zeros((rows + 1, columns + 1, pairs))
    cells[:-1, :-1] = corners
    cells[1:, :-1] -= corners
    cells[:-1, 1:] -= corners
    cells[1:, 1:] += corners
    return cells
