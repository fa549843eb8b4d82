"""Indices that reward classes for being distinct."""

import math
from dataclasses import dataclass, replace

import numpy as np

from partita.core.classes.model.dirichlet import log_dirichlet_multinomial
from partita.core.classes.model.fit import ClassFit
from partita.core.classes.selection.simulated import SimulatedFit
from partita.core.data.table import Table
from partita.core.plugins.index import Index, Score, Scored
from partita.plugins.indices.classes.information import Bic

_SIMULATED = 4_000
_NO_MARGINAL = Score(why_undefined="The model has no closed form for its integrated likelihood.")


@dataclass(frozen=True)
class Entropy(Index):
    """How surely respondents are assigned: 1 − E/(n ln k), from 0 (a guess) to 1 (certain).

    E = −Σᵢ Σₖ tᵢₖ ln tᵢₖ, where tᵢₖ is the probability that respondent i is in class k, for n
    respondents and k classes. About 0.8 is good. It says nothing of fit, so do not choose k by
    it alone. Ramaswamy and others (1993).
    """

    name = "entropy"
    better = "higher"
    bounds = (0.0, 1.0)

    def of_fit(self, fit: ClassFit) -> Scored:
        if fit.k == 1:
            return Score(why_undefined="One class leaves nothing to assign.")
        return 1 - fit.uncertainty / (fit.table.n * math.log(fit.k))


@dataclass(frozen=True)
class CompleteEntropy(Index):
    """The entropy that the classes would have if nobody had skipped an answer.

    Gaps leave respondents harder to place, which is no fault of the classes. Respondents are
    simulated from the fit and placed twice, with all answers and with the data's gaps. The
    difference is added to `entropy`. Where there are gaps, the choice of k goes by this.
    """

    name = "entropy_complete"
    better = "higher"
    bounds = (0.0, 1.0)

    def of_fit(self, fit: ClassFit) -> Scored:
        can_draw = fit.model.writes("draw") and fit.estimate.structure.writes("draw")
        if fit.k == 1 or not can_draw or (gappy := _with_gaps(fit.patterns.table)) is None:
            return None

        def uncertainty(template: Table) -> float:
            drawn = fit.latent.draw(fit.solution, template, np.random.default_rng(0))
            return SimulatedFit(drawn, fit.estimate).uncertainty

        filled = tuple(replace(each, values=np.zeros_like(each.values)) for each in gappy.columns)
        of_gaps = max(0.0, uncertainty(gappy) - uncertainty(replace(gappy, columns=filled)))
        return 1 - max(0.0, fit.uncertainty - of_gaps) / (fit.table.n * math.log(fit.k))


def _with_gaps(table: Table) -> Table | None:
    """Rows that stand for the respondents with a gap. Units of several rows stay whole."""
    weights = table.weights * ~np.all([column.answered() for column in table.columns], axis=0)
    if not (total := weights.sum()):
        return None
    if table.unit != "row":
        return table
    rows = np.random.default_rng(1).choice(table.rows, _SIMULATED, p=weights / total)
    return replace(table.take(rows), weights=np.full(_SIMULATED, total / _SIMULATED))


@dataclass(frozen=True)
class Icl(Index):
    """The integrated completed likelihood, approximated as BIC + 2E.

    E is the entropy of the posterior probabilities, so classes that overlap pay a further
    penalty. Biernacki, Celeux and Govaert (2000).
    """

    name = "icl"
    better = "lower"

    def of_fit(self, fit: ClassFit) -> float:
        return Bic().of_fit(fit) + 2 * fit.uncertainty


@dataclass(frozen=True)
class ExactIcl(Index):
    """ln p(data, partition) at the most probable partition, with the parameters integrated out.

    Shares and item probabilities have Dirichlet(½) priors. It is on the scale of the
    log-likelihood, so higher is better. For continuous columns it depends on their units.
    See Marbac and Sedki (2017).
    """

    name = "icl_exact"
    better = "higher"

    def of_fit(self, fit: ClassFit) -> Scored:
        if fit.log_marginals is None:
            return _NO_MARGINAL
        sizes = np.bincount(fit.pattern_labels, fit.patterns.table.weights, fit.k)
        return log_dirichlet_multinomial(sizes.astype(np.float64)) + float(fit.log_marginals.sum())


@dataclass(frozen=True)
class DiscriminativePower(Index):
    """For each variable, how much better the partition explains it than one class does.

    It is the log of a Bayes factor: the variable's term of the exact ICL, less the same term
    with everybody in one class. Below 0, the variable does not separate the classes.
    Marbac and Sedki (2017).
    """

    name = "discriminative_power"

    def of_fit(self, fit: ClassFit) -> Scored:
        table = fit.patterns.table
        unsplit = table.shared.get(
            "unsplit marginals",
            fit.model,
            lambda: fit.model.log_marginals(table, np.zeros(table.rows, np.intp), 1),
        )
        if fit.log_marginals is None or unsplit is None:
            return None
        power = (fit.log_marginals - unsplit).tolist()
        return Score(artifact=dict(zip(table.names, power, strict=True)))
