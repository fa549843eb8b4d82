"""The information in a fit's likelihood, from each row's scores. Louis (1982).

All is in terms of a (k, terms + R) array of parameters: for each class, the coefficients of its
prior logit in the whitened covariates (or a lone intercept), and then its own parameters.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from partita.core.classes.inference.differences import Differences
from partita.core.classes.inference.estimates import inverse
from partita.core.classes.inference.logit import logit_information
from partita.core.classes.model.derivatives import Derivatives
from partita.core.classes.model.fit import ClassFit
from partita.core.data.sampling import Sampling
from partita.core.errors import InputError
from partita.core.numerics.arrays import Floats
from partita.core.numerics.parallel import checkpoint

MOST_PARAMETERS = 2_000
_NUMBERS_IN_BLOCK = 2_000_000


def derivatives_of(fit: ClassFit) -> Derivatives:
    table = fit.patterns.table
    exact = fit.model.derivatives(table, fit.parameters)
    return exact or Differences(fit.model, table, fit.parameters)


class _Sums(NamedTuple):
    information: Floats
    joint_slopes: Floats
    """(k × k, parameters): of `Likelihood.joint_influence`'s table, with assignments fixed."""


class Likelihood:
    """Making it raises InputError, with a clause that says why, for a model out of reach."""

    def __init__(self, fit: ClassFit) -> None:
        if fit.n_params > MOST_PARAMETERS:
            raise InputError(f"the model has over {MOST_PARAMETERS:,} parameters")
        table, k = fit.patterns.table, fit.k
        self._fit, self._derivatives = fit, derivatives_of(fit)
        self._counts = fit.pattern_posteriors * table.weights[:, None]
        self._design = (
            np.ones((table.rows, 1)) if fit.design is None else fit.design.whitened(table)
        )
        self._priors = np.broadcast_to(np.exp(fit.log_priors), (table.rows, k))
        own, terms = self._derivatives.directions(self._counts), self._design.shape[1]
        self.terms, self.shape = terms, (k, terms + own.shape[1])
        free = np.zeros((*self.shape, (k - 1) * terms + own.shape[2]))
        free[:, :terms, : (k - 1) * terms] = np.eye(k * terms)[:, terms:].reshape(k, terms, -1)
        free[:, terms:, (k - 1) * terms :] = own
        self._free = free.reshape(k * self.shape[1], -1)

    def covariance(self, errors: str, sampling: Sampling) -> Floats:
        """Of the parameters, flattened, and then of the k class shares."""
        fit, size = self._fit, len(self._free)
        weights, of_row = fit.patterns.table.weights, fit.patterns.of_row
        # The shares are means of the priors, so they vary with the covariates drawn, too.
        apart = (self._priors - weights @ self._priors / weights.sum()) / weights.sum()
        bread = np.eye(size + fit.k)
        if errors == "robust":
            blocks = ((at, np.hstack([scores, apart[at]])) for at, scores in self._scores())
            middle = sampling.covariance(blocks, of_row)
            bread[:size, :size] = self._inverse
        else:
            middle = np.zeros_like(bread)
            middle[size:, size:] = apart.T * weights @ apart
            middle[:size, :size] = self._inverse if errors == "analytic" else self._by_products()
        bread[size:] += self._share_slopes() @ bread[:size]
        return np.asarray(bread @ middle @ bread.T)

    def joint_influence(self) -> Floats:
        """(patterns, k × k): a row's effect, through the fit, on Σ w P(true class) [assigned]."""
        effect = self._inverse @ self._sums.joint_slopes.T
        return np.concatenate([scores @ effect for _, scores in self._scores()])

    @cached_property
    def _inverse(self) -> Floats:
        return self._inverted(self._sums.information)

    def _by_products(self) -> Floats:
        weights = self._fit.patterns.table.weights
        return self._inverted(np.asarray(sum(s.T * weights[at] @ s for at, s in self._scores())))

    def _inverted(self, information: Floats) -> Floats:
        free = self._free
        return free @ inverse(free.T @ information @ free) @ free.T

    @cached_property
    def _sums(self) -> _Sums:
        fit, (k, width), terms = self._fit, self.shape, self.terms
        weights = fit.patterns.table.weights
        information, slopes = np.zeros((k, width, k, width)), np.zeros((k, k, k, width))
        within = np.zeros((k, width, width))
        within[:, terms:, terms:] = self._derivatives.curvature(self._counts)
        for at, gradients in self._gradients():
            posteriors, root = fit.pattern_posteriors[at], np.sqrt(weights[at])[:, None]
            expected = gradients * (posteriors * root)[:, :, None]
            flat = expected.reshape(len(root), -1)
            information += (flat.T @ flat).reshape(information.shape)
            assigned = np.eye(k)[fit.pattern_labels[at]] * root
            for c in range(k):
                within[c] += expected[:, c].T @ (gradients[:, c] * root)
                slopes[c] -= ((assigned * posteriors[:, [c]]).T @ flat).reshape(k, k, width)
                slopes[c, :, c] += assigned.T @ expected[:, c]
        information[np.arange(k), :, np.arange(k)] -= within
        of_priors = logit_information(self._design, weights, self._priors)
        information[:, :terms, :, :terms] += of_priors.reshape(k, terms, k, terms)
        return _Sums(information.reshape(k * width, -1), slopes.reshape(k * k, -1))

    def _gradients(self) -> Iterator[tuple[slice, Floats]]:
        """Of the log of each class's density times its prior, but for the priors' divisor."""
        rows, size = len(self._design), max(256, _NUMBERS_IN_BLOCK // len(self._free))
        for first in range(0, rows, size):
            checkpoint()
            at = slice(first, min(first + size, rows))
            gradients = np.empty((at.stop - first, *self.shape))
            gradients[..., : self.terms] = self._design[at, None]
            gradients[..., self.terms :] = self._derivatives.gradients(at)
            yield at, gradients

    def _scores(self) -> Iterator[tuple[slice, Floats]]:
        for at, scores in self._gradients():
            scores *= self._fit.pattern_posteriors[at, :, None]
            scores[..., : self.terms] -= self._priors[at, :, None] * self._design[at, None]
            yield at, scores.reshape(len(scores), -1)

    def _share_slopes(self) -> Floats:
        k, weights = self._fit.k, self._fit.patterns.table.weights
        slopes = np.zeros((k, *self.shape))
        for c, prior in enumerate(self._priors.T):
            by_logit = (np.eye(k)[c] - self._priors) * (prior * weights / weights.sum())[:, None]
            slopes[c, :, : self.terms] = by_logit.T @ self._design
        return slopes.reshape(k, -1)
