"""Maximum-likelihood fits of hierarchical log-linear models."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from partita.core.contingency.design import Design, is_tractable, margin
from partita.core.contingency.model import Model, Term, parameter_count, separators
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Bools, Floats, Ints
from partita.core.numerics.kernels import kernel
from partita.core.numerics.parallel import checkpoint

_TOLERANCE = 1e-11
_MOST_SWEEPS = 1_000_000
_WORK_IN_A_SLICE = 50_000_000
_ROUGH_SWEEPS, _ROUGH_TOLERANCE = 200, 1e-4
_NO_FREEDOM = 1e-9


@dataclass(frozen=True)
class Fit:
    model: Model
    counts: Floats
    fitted: Floats
    rank: int
    """The parameters that the data can estimate, with the one for the total."""

    @property
    def support(self) -> Bools:
        return self.fitted > 0

    @property
    def df(self) -> int:
        """The residual degrees of freedom.

        Cells fitted as 0 carry no information, and neither do the parameters of only those.
        """
        return int(self.support.sum()) - self.rank

    @cached_property
    def g2(self) -> float:
        return deviance(self.counts, self.fitted) if self.df else 0.0

    @property
    def chi2(self) -> float:
        observed, expected = self.counts[self.support], self.fitted[self.support]
        return float(((observed - expected) ** 2 / expected).sum()) if self.df else 0.0

    @property
    def loglik(self) -> float:
        """The log-likelihood of the answers, which compares with that of latent classes."""
        occupied = self.counts > 0
        return float(self.counts[occupied] @ np.log(self.fitted[occupied] / self.counts.sum()))

    def adjusted_residuals(self) -> Floats:
        """Haberman's (observed − fitted)/√(fitted (1 − leverage)); 0 where the fit is forced."""
        support, free = self.support, np.zeros(self.counts.shape)
        if (shared := separators(self.model)) is None:
            free[support] = 1 - Design(self.model, support).leverages(self.fitted[support])
        else:
            free += 1
            for sign, terms in ((-1, self.model), (1, shared)):
                for term in terms:
                    free += sign * self.fitted / _positive(margin(self.counts, term))
        variance = np.where(support & (free > _NO_FREEDOM), self.fitted * free, np.inf)
        return np.asarray((self.counts - self.fitted) / np.sqrt(variance) + 0.0)

    def df_against(self, larger: Model) -> int:
        """The parameters that a larger model adds, among the cells that this one can fill."""
        support, shape = self.support, self.counts.shape
        if len(larger) == 1:
            return self.df
        if support.all() or not is_tractable(larger, shape):
            return parameter_count(larger, shape) - parameter_count(self.model, shape)
        return Design(larger, support).rank - self.rank


def fit_model(counts: Floats, model: Model) -> Fit:
    """Fit a model: in closed form if it is decomposable, else by iterative proportional fitting."""
    if (shared := separators(model)) is not None:
        filled = [
            sum(int(np.count_nonzero(margin(counts, term))) for term in terms)
            for terms in (model, shared)
        ]
        return Fit(model, counts, _closed_form(counts, model, shared), filled[0] - filled[1])
    support = _allowed_by_margins(counts, model)
    design = Design(model, support)
    if not counts[support].all() and (lost := design.vanishing(counts[support] > 0)).any():
        support[support.copy()] = ~lost
        design = Design(model, support)
    fitted, converged = _scaled(counts, support, design, _TOLERANCE, _MOST_SWEEPS)
    if not converged:
        raise InputError(f"The fit did not converge. Join rare categories with {option('recode')}.")
    rank = 1 + parameter_count(model, counts.shape) if support.all() else design.rank
    return Fit(model, counts, fitted, rank)


def rough_deviance(counts: Floats, model: Model) -> float:
    """G² without the work that degrees of freedom need: good enough to rank models."""
    if (shared := separators(model)) is not None:
        return deviance(counts, _closed_form(counts, model, shared))
    support = _allowed_by_margins(counts, model)
    design = Design(model, support)
    return deviance(counts, _scaled(counts, support, design, _ROUGH_TOLERANCE, _ROUGH_SWEEPS)[0])


def deviance(counts: Floats, fitted: Floats) -> float:
    occupied = counts > 0
    return max(0.0, 2 * float(counts[occupied] @ np.log(counts[occupied] / fitted[occupied])))


def upper_tail(statistic: float, df: int) -> float | None:
    """The χ² p-value, or None where there is nothing to test."""
    from scipy.special import chdtrc

    return float(chdtrc(df, max(statistic, 0))) if df > 0 else None


def _closed_form(counts: Floats, model: Model, shared: list[Term]) -> Floats:
    fitted = np.broadcast_to(margin(counts, model[0]), counts.shape).copy()
    for term, separator in zip(model[1:], shared, strict=True):
        fitted *= margin(counts, term) / _positive(margin(counts, separator))
    return fitted


def _positive(totals: Floats) -> Floats:
    return np.where(totals > 0, totals, np.inf)


def _allowed_by_margins(counts: Floats, model: Model) -> Bools:
    support = np.ones(counts.shape, bool)
    if not counts.all():
        for term in model:
            support &= margin(counts, term) > 0
    return support


def _scaled(
    counts: Floats, support: Bools, design: Design, tolerance: float, most_sweeps: int
) -> tuple[Floats, bool]:
    observed, fitted = counts[support], np.zeros(counts.shape)
    repeated = np.tile(observed, len(design.columns))
    targets = np.bincount(design.columns.ravel(), repeated).astype(np.float64)
    cells, converged = np.ones(len(observed)), False
    sweeps = min(most_sweeps, max(1, _WORK_IN_A_SLICE // design.columns.size))
    for _ in range(0, most_sweeps, sweeps):
        checkpoint()
        if converged := _sweep(cells, design.columns, targets, tolerance, sweeps):
            break
    fitted[support] = cells
    return fitted, converged


@kernel
def _sweep(cells: Floats, columns: Ints, targets: Floats, tolerance: float, sweeps: int) -> bool:
    """Scale the cells to each margin in turn (Deming and Stephan, 1940). Says if they settled."""
    factors = np.empty(len(targets))
    for _ in range(sweeps):
        factors[:] = 0.0
        worst = 0.0
        for term in columns:
            low, high = len(targets), 0
            for cell in range(len(cells)):
                factors[term[cell]] += cells[cell]
                low, high = min(low, term[cell]), max(high, term[cell])
            for column in range(low, high + 1):
                if factors[column] > 0:
                    factors[column] = targets[column] / factors[column]
                    worst = max(worst, abs(factors[column] - 1))
            for cell in range(len(cells)):
                cells[cell] *= factors[term[cell]]
        if worst < tolerance:
            return True
    return False
