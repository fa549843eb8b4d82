"""The structure of multilevel latent class models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from partita.core.classes.model.compiled import CompiledStructure
from partita.core.classes.model.covariates import Design, coded, whitening_of
from partita.core.classes.model.direct_effects import DirectEffects, pairs_of
from partita.core.classes.model.layout import CLASS, Block, Parameters, Solution
from partita.core.classes.model.mixture import Mixture
from partita.core.classes.model.structure import Expectation, Structure
from partita.core.classes.multilevel.kernel import Arrangement
from partita.core.classes.options import MOST_GROUP_CLASSES
from partita.core.data.table import Table, Variable
from partita.core.data.units import Units
from partita.core.experiment.run import Outcome
from partita.core.numerics.arrays import Floats, Ints
from partita.core.numerics.simplex import LEAST_PROBABILITY, log_softmax, mix
from partita.core.plugins.base import COLUMN_FIELDS, parameter

UPPER, LOWER = "group shares", "mixes"
"""The blocks. With covariates they hold logits; the lower begins with each class's intercepts."""
GROUP_CLASS = "group class"
_EVENNESS_OF_STARTS = 3.0


@dataclass(frozen=True)
class Multilevel(Structure):
    """Groups such as schools fall into classes, which differ in their mix of respondents' classes.

        P(group) = Σₕ ωₕ(w) Πᵢ Σₖ πₖ(h, zᵢ) pₖ(xᵢ)

    xᵢ are the answers of the respondents with one value of `group`, and p is the family. ω are the
    shares of the `group_classes`, a logit in any `group_covariates` w. π is the mix in class h, a
    logit with the same slopes for every h in any `covariates` z. `direct` is as in `logit`.
    Vermunt (2003).
    """

    name = "multilevel"
    unit = "cluster"
    column_fields = (*COLUMN_FIELDS, "group_covariates")

    group: str = ""
    group_classes: int = parameter(2, low=1, high=MOST_GROUP_CLASSES)
    covariates: tuple[str, ...] = ()
    group_covariates: tuple[str, ...] = ()
    direct: tuple[str, ...] = ()

    def adapted(self, family: Mixture) -> Mixture:
        pairs = tuple(pairs_of(self.direct, self.covariates))
        return DirectEffects(family, pairs) if pairs else family

    def variables(self, table: Table) -> Sequence[Variable]:
        names = dict.fromkeys([*self.covariates, *self.group_covariates])
        return [Design.of(table, [name]).variables[0] for name in names]

    def blocks(self, table: Table, k: int) -> Sequence[Block]:
        m, own = self.group_classes, _whitening(table, self.covariates)
        upper, lower = (
            Block(UPPER, [(GROUP_CLASS, m)]),
            Block(LOWER, [(GROUP_CLASS, m), (CLASS, k)]),
        )
        if self.group_covariates:
            basis = _whitening(table, self.group_covariates)
            upper = Block(UPPER, [("term", len(basis)), (GROUP_CLASS, m)], "logits", basis)
        if self.covariates:
            places = [0] * m + list(range(1, len(own)))
            basis = np.hstack([np.eye(len(places), m), own[places, 1:]])
            lower = Block(LOWER, [("term", len(basis)), (CLASS, k)], "logits", basis, m)
        return [upper, lower]

    def start(self, blocks: Sequence[Block], rng: np.random.Generator) -> Parameters:
        """Mixes that start alike would stay alike."""
        upper, lower = (block.even() for block in blocks)
        mixes = rng.dirichlet(np.full(lower.shape[1], _EVENNESS_OF_STARTS), self.group_classes)
        lower[: len(mixes)] = np.log(mixes) if self.covariates else mixes
        return {UPPER: upper, LOWER: lower}

    def group_priors(self, table: Table, parameters: Parameters) -> Floats:
        """(groups, m). A new group that lacks a covariate has equal ones."""
        if not self.group_covariates:
            return np.tile(parameters[UPPER], (len(Units.of(table).weights), 1))
        logits = np.nan_to_num(self._group_terms(table) @ parameters[UPPER])
        return np.exp(log_softmax(logits))

    def mixes(self, table: Table, parameters: Parameters) -> Floats:
        """(rows, m, k), or without covariates (1, m, k). A row that lacks one has the shares."""
        m, values = self.group_classes, parameters[LOWER]
        if not self.covariates:
            return values[None]
        logits = (_terms(table, self.covariates)[:, 1:] @ values[m:])[:, None] + values[:m]
        found = np.exp(log_softmax(logits.reshape(-1, values.shape[1]))).reshape(logits.shape)
        found = np.maximum(found, LEAST_PROBABILITY**2)
        return np.where(np.isnan(found), parameters.get("shares", np.nan), found)

    def expect(self, table: Table, log_density: Floats, parameters: Parameters) -> Expectation:
        """Its counts are each group's posterior, and each row's (m, k) joint posterior."""
        units, (scale, density) = Units.of(table), mix(log_density)
        joint = density[:, None] * self.mixes(table, parameters)
        of_row = np.einsum("ihk->ih", joint)
        with np.errstate(divide="ignore"):
            priors = np.log(self.group_priors(table, parameters))
        loglik, of_group = mix(units.total(np.log(of_row)), priors)
        joint *= (of_group[units.of_row] / of_row)[:, :, None]
        counts = {UPPER: of_group, LOWER: joint}
        return Expectation(loglik + units.total(scale), np.einsum("ihk->ik", joint), counts)

    def priors(self, table: Table, parameters: Parameters, k: int) -> Floats:
        shares, mixes = self.group_priors(table, parameters), self.mixes(table, parameters)
        of_row = Units.of(table).of_row
        if self.covariates:
            return np.asarray(np.einsum("ih,ihk->ik", shares[of_row], mixes))
        return np.take(shares @ mixes[0], of_row, axis=0)

    def scores(self, table: Table, expected: Expectation, parameters: Parameters) -> Parameters:
        units, of_group = Units.of(table), expected.counts[UPPER]
        upper = of_group - self.group_priors(table, parameters)
        if self.group_covariates:
            upper = self._group_terms(table)[:, :, None] * upper[:, None]
        fitted = of_group[units.of_row, :, None] * self.mixes(table, parameters)
        residuals = expected.counts[LOWER] - fitted
        slopes = _terms(table, self.covariates)[:, 1:, None] * residuals.sum(axis=1)[:, None]
        return {UPPER: upper, LOWER: units.total(np.concatenate([residuals, slopes], axis=1))}

    def update(
        self, table: Table, weights: Floats, expected: Expectation, parameters: Parameters
    ) -> Parameters:
        """Logits take the step of Böhning (1992), which never lowers the likelihood."""
        units, scores = Units.of(table), self.scores(table, expected, parameters)
        of_rows, found = units.row_weights(weights), {}
        at_risk = of_rows[:, None] * expected.counts[UPPER][units.of_row]
        for block in self.blocks(table, expected.posteriors.shape[1]):
            name, is_upper = block.name, block.name == UPPER
            if block.basis is None:
                sizes = np.tensordot(weights if is_upper else of_rows, expected.counts[name], 1)
                found[name] = block.values(block.values(sizes + 1e-200) + LEAST_PROBABILITY)
                continue
            if is_upper:
                design = self._group_terms(table) @ block.basis
                squares = design.T * weights @ design
            else:
                z = self._whitened(table)[:, 1:]
                sizes, sums = np.diag(at_risk.sum(axis=0)), at_risk.T @ z
                squares = np.block([[sizes, sums], [sums.T, z.T * of_rows @ z]])
            gradient = block.gradient(np.tensordot(weights, scores[name], 1))
            step = 2 * np.linalg.pinv(squares, hermitian=True) @ gradient
            found[name] = block.moved(parameters[name], step)
        return found

    def draw(self, table: Table, parameters: Parameters, rng: np.random.Generator) -> Ints:
        of_row = _drawn(self.group_priors(table, parameters), rng)[Units.of(table).of_row]
        mixes = self.mixes(table, parameters)
        return _drawn(mixes[np.arange(table.rows) if self.covariates else 0, of_row], rng)

    def compiled(self, table: Table, weights: Floats, k: int) -> CompiledStructure:
        def arrange() -> Arrangement:
            of_groups = self._group_terms(table) @ _whitening(table, self.group_covariates)
            return Arrangement(table, self._whitened(table), of_groups)

        arrangement = table.shared.get("batches", (self.covariates, self.group_covariates), arrange)
        return arrangement.compiled(weights, self.group_classes, k)

    def is_identified(self, family: Mixture, table: Table, k: int) -> bool:
        """Groups of 2m − 1 tell any m mixes apart, and groups of three up to k of them."""
        m, sizes = self.group_classes, Units.of(table).sizes
        least = 2 * m - 1 if m > k else min(2 * m - 1, 3)
        return family.is_identified(table, k) and (k == 1 or bool((sizes >= least).sum() >= m))

    def for_one_class(self) -> Self:
        return replace(self, group_classes=1)

    def arranged(
        self, family: Mixture, table: Table, weights: Floats, solution: Solution
    ) -> Solution:
        """The classes of groups in order of falling share."""
        shares = self.overall(table, solution.structure, Units.of(table).unit_weights(weights))[0]
        order = np.argsort(-shares, kind="stable")
        return solution._replace(structure=self._reordered(solution.structure, order))

    def matched(self, parameters: Parameters, own: Expectation, model: Expectation) -> Parameters:
        from scipy.optimize import linear_sum_assignment

        shared = model.counts[UPPER].T @ own.counts[UPPER]
        return self._reordered(parameters, linear_sum_assignment(shared, maximize=True)[1])

    def overall(self, table: Table, values: Parameters, weights: Floats) -> tuple[Floats, Floats]:
        """The (m,) shares of the groups, and the (m, k) mixes at the covariates of everybody."""
        mixes, of_rows = self.mixes(table, values), Units.of(table).row_weights(weights)
        shares = weights @ self.group_priors(table, values) / weights.sum()
        return shares, np.average(mixes, axis=0, weights=of_rows if self.covariates else None)

    def described(self, table: Table, expected: Expectation, parameters: Parameters) -> Outcome:
        of_group, units, m = expected.counts[UPPER], Units.of(table), self.group_classes
        shares, mixes = self.overall(table, parameters, units.weights)
        uncertainty = -(of_group * np.log(np.maximum(of_group, 1e-300))).sum(axis=1).mean()
        return Outcome(
            metrics={"group_entropy": 1 - uncertainty / np.log(m)} if m > 1 else {},
            artifacts={
                "group_class_shares": shares,
                "group_class_mixes": mixes,
                "group_class_covariates": list(self.covariates),
                "group_class_sizes": np.bincount(of_group.argmax(axis=1), minlength=m),
            },
        )

    def exported(self, table: Table, log_density: Floats, parameters: Parameters) -> dict[str, Any]:
        of_row = self.expect(table, log_density, parameters).counts[UPPER][Units.of(table).of_row]
        each = {f"group_probability_{h + 1}": column for h, column in enumerate(of_row.T)}
        return {"group_class": of_row.argmax(axis=1) + 1} | each

    def _reordered(self, parameters: Parameters, order: Ints) -> Parameters:
        lower = parameters[LOWER].copy()
        lower[: len(order)] = lower[order]
        return {UPPER: parameters[UPPER][..., order], LOWER: lower}

    def _group_terms(self, table: Table) -> Floats:
        return np.fmax.reduceat(_terms(table, self.group_covariates), Units.of(table).bounds[:-1])

    def _whitened(self, table: Table) -> Floats:
        return _terms(table, self.covariates) @ _whitening(table, self.covariates)


def _terms(table: Table, names: tuple[str, ...]) -> Floats:
    return table.shared.get("terms", names, lambda: coded(table, [*map(table.column, names)]))


def _whitening(table: Table, names: tuple[str, ...]) -> Floats:
    def find() -> Floats:
        return whitening_of(table, [*map(table.column, names)])

    return table.shared.get("whitening", names, find) if names else np.ones((1, 1))


def _drawn(probabilities: Floats, rng: np.random.Generator) -> Ints:
    bounds = probabilities.cumsum(axis=1)[:, :-1]
    return np.asarray((rng.random((len(bounds), 1)) > bounds).sum(axis=1))
