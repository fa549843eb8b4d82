"""Which columns separate the classes, by BIC.

A column that is left out has one distribution for everybody, so it stays in the likelihood and
every subset and k can be compared (Marbac, Sedki and Patin, 2020).
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from partita.core.classes.estimation.em import LANES
from partita.core.classes.estimation.search import Search
from partita.core.classes.model.fit import modelled, narrowed
from partita.core.classes.model.mixture import Mixture, Parameters, mix
from partita.core.data.patterns import patterns_of
from partita.core.data.sampling import effective_size
from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.experiment.run import Outcome
from partita.core.numerics.arrays import Bools, Floats

if TYPE_CHECKING:
    from partita.core.classes.estimation.spec import ClassSpec

_ADDITIVE = (
    *("loglik", "n_params", "aic", "bic", "bic_design", "caic", "sabic"),
    *("icl", "icl_exact", "cv_loglik"),
)
"""Metrics that are sums over independent sets of columns."""
_CLOSEST_CALLS = 5
_TOL = 1e-7


def check_selectable(model: Mixture, table: Table) -> None:
    if model.related_columns(modelled(table, model)):
        raise InputError(
            "--select-variables needs columns that are independent within a class, but model "
            f"{model.name!r} lets them correlate. Use --set covariance=diagonal, or leave it out."
        )
    if not model.writes("update"):
        raise InputError(
            f"--select-variables needs the method update, which model {model.name!r} lacks. "
            "Add it to the plugin, or leave --select-variables out."
        )


def fit_selected(spec: ClassSpec, table: Table) -> Outcome:
    """The run on the columns that separate its classes, with the likelihood of them all."""
    patterns, size = spec.patterns(table), effective_size(table)
    kept, evidence = _Selection(spec.model, patterns, size, spec.k, spec.rng(1)).best()
    names, plain = list(compress(table.names, kept)), replace(spec, select_variables=None)
    outcome = plain.compute(narrowed(table, names), ())
    metrics = dict(outcome.metrics)
    if others := list(compress(table.names, ~kept)):
        indices = tuple(index for index in spec.indices if index.name in _ADDITIVE)
        rest = replace(plain, k=1, indices=indices).compute(narrowed(table, others), ()).metrics
        for name in filter(metrics.__contains__, _ADDITIVE):
            first, second = metrics[name], rest.get(name)
            metrics[name] = None if first is None or second is None else first + second
    gains = dict(zip(table.names, evidence.tolist(), strict=True))
    # Runs are comparable by the kinds of all their columns, kept or not.
    measured = [each.name for each in patterns.columns if each.kind == "continuous"]
    return outcome | Outcome(
        metrics=metrics | {"n_selected": len(names)},
        artifacts={"kept": names, "selection": gains, "continuous": measured},
    )


@dataclass(frozen=True)
class _Subset:
    kept: Bools
    is_proper: bool
    bic: float
    posteriors: Floats

    def beats(self, other: _Subset) -> bool:
        return (self.is_proper, -self.bic) > (other.is_proper, -other.bic)


class _Selection:
    """A local search over subsets. Each column's evidence proposes, and a refit decides."""

    def __init__(
        self, model: Mixture, table: Table, size: float, k: int, rng: np.random.Generator
    ) -> None:
        self._size = size
        self._model, self._table, self._k, self._rng = model, table, k, rng
        self._singles = table.shared.get(
            "single columns", None, lambda: [replace(table, columns=(c,)) for c in table.columns]
        )
        everyone = np.ones((table.rows, 1))
        self._bic_alone = np.array(
            [
                self._bic(each, float(table.weights @ self._density(each, everyone)[:, 0]), 1)
                for each in self._singles
            ]
        )

    def best(self) -> tuple[Bools, Floats]:
        """Which columns to keep, and by how much each lowers BIC if it is kept."""
        best = self._fit(np.ones(len(self._singles), np.bool_), None)
        tried = {best.kept.tobytes()}
        while True:
            evidence = self._evidence(best)
            for kept in self._proposals(best.kept, evidence):
                if kept.tobytes() not in tried:
                    tried.add(kept.tobytes())
                    if (found := self._fit(kept, best.posteriors)).beats(best):
                        best = found
                        break
            else:
                return best.kept, evidence

    def _proposals(self, kept: Bools, evidence: Floats) -> Iterator[Bools]:
        """All that the evidence asks for at once; then the closest calls, one at a time."""
        wanted = evidence > 0
        for column in np.argsort(-evidence, kind="stable"):
            wanted[column] |= not self._is_identified(wanted)
        yield wanted
        for column in np.argsort(np.where(kept, evidence, -evidence))[:_CLOSEST_CALLS]:
            if self._is_identified(flipped := kept ^ (np.arange(len(kept)) == column)):
                yield flipped

    def _evidence(self, subset: _Subset) -> Floats:
        """How far each column lowers BIC, given the classes that the other columns suggest.

        With its own part left in the posteriors, a column would vouch for itself.
        """
        logs, bic = np.log(np.maximum(subset.posteriors, 1e-300)), []
        for single, is_kept in zip(self._singles, subset.kept, strict=True):
            density = self._density(single, subset.posteriors)
            others, ones = logs - density * is_kept, np.ones(self._k)
            gain = mix(others + density, ones)[0] - mix(others, ones)[0]
            bic.append(self._bic(single, float(single.weights @ gain), self._k))
        return np.asarray(self._bic_alone - bic)

    def _fit(self, kept: Bools, posteriors: Floats | None) -> _Subset:
        """From the posteriors of a neighbouring subset, among random starts."""
        model, table = self._model, self._columns(kept)
        distinct = patterns_of(table).table
        search = Search(model, distinct, distinct.weights, self._k, self._rng)
        starts = search.random_starts(4 * LANES if posteriors is None else LANES)
        if posteriors is not None:
            shares = table.weights @ posteriors / table.weights.sum()
            starts[0] = search.near(shares, self._estimates(table, posteriors), starts[0])
        search.race(starts, _TOL * table.n)
        shares, parameters = search.solution()
        bic = self._bic(table, search.best.loglik, self._k) + self._bic_alone[~kept].sum()
        posteriors = mix(model.log_density(table, parameters), shares)[1]
        return _Subset(kept, not search.best.degenerate, bic, posteriors)

    def _estimates(self, table: Table, posteriors: Floats) -> Parameters:
        start = self._model.start(table, posteriors.shape[1], self._rng)
        return self._model.update(table, posteriors * table.weights[:, None], start)

    def _density(self, table: Table, posteriors: Floats) -> Floats:
        return np.maximum(self._model.log_density(table, self._estimates(table, posteriors)), -1e9)

    def _bic(self, table: Table, loglik: float, k: int) -> float:
        """With sampling weights, the design BIC."""
        penalty = self._model.n_parameters(table, k) * math.log(self._size)
        return -2 * loglik * self._size / self._table.n + penalty

    def _columns(self, kept: Bools) -> Table:
        return replace(self._table, columns=tuple(compress(self._table.columns, kept)))

    def _is_identified(self, kept: Bools) -> bool:
        return bool(kept.any()) and self._model.is_identified(self._columns(kept), self._k)
