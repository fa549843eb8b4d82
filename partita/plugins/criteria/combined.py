"""Criteria that combine all ab links between two clusters, as tests are combined.

Each Γ is a cdf under independent, uniform links (Lerman; Kojadinovic). They are not
reducible: a merge can be lower than the one before it.
"""

from dataclasses import dataclass
from math import comb, factorial

import numpy as np

from partita.core.numerics.arrays import Floats
from partita.core.trees.agglomeration.criterion import Criterion, Proximities
from partita.core.trees.agglomeration.keys import keys_of_tails, keys_of_z, log_tail, z_of_keys
from partita.core.trees.agglomeration.rules import Number, Recurrence, Rule
from partita.core.trees.similarity.pairs import transform
from partita.plugins.criteria.classical import Average

_UNDERFLOW = 1e-280
_FRACTION_TERMS = 24
_MOST_SUMMED_EXACTLY = 20
_AVERAGE = Average()


class _Combination(Criterion):
    """A statistic of the links that merges carry along, and its null distribution."""

    scales = ("global", "local")
    most_leaves = 10_000

    def statistics(self, keys: Floats) -> Floats:
        """The statistic of each single link."""
        raise NotImplementedError

    def combine(self, ac: Floats, bc: Floats, ab: Floats, *sizes: Number) -> Floats:
        return ac + bc

    def keys(self, statistics: Floats, links: Floats) -> Floats:
        """log(−log Γ) for statistics of that many links."""
        raise NotImplementedError

    def rule(self, proximities: Proximities) -> Rule:
        def key(statistics: Floats, a: Number, b: Number) -> Floats:
            return self.keys(statistics, np.broadcast_to(a * b, statistics.shape))

        return Recurrence(
            transform(proximities.values.copy(), self.statistics), self.combine, key=key
        )


@dataclass(frozen=True)
class Fisher(_Combination):
    """All links between two clusters, combined as Fisher combines p-values.

        1 − Γ = the upper χ² tail of −2 Σ ln q, on 2ab degrees of freedom

    Each of the ab links γ between clusters of sizes a and b has a p-value q = 1 − γ. A few very
    strong links can carry a merge. A merge can be lower than the one before. After Kojadinovic.
    """

    name = "fisher"

    def statistics(self, keys: Floats) -> Floats:
        return -log_tail(keys)

    def keys(self, statistics: Floats, links: Floats) -> Floats:
        return keys_of_tails(*_log_gamma_tails(links, statistics))


@dataclass(frozen=True)
class Normal(_Combination):
    """All links between two clusters, combined as a sum of z scores (Stouffer's method).

        Γ = Φ(Σz / √(ab))

    z is the normal quantile of each of the ab links between clusters of sizes a and b. Weak links
    cancel strong ones, and many moderate links add up, which favours large clusters. A merge can
    be lower than the one before.
    """

    name = "normal"

    def statistics(self, keys: Floats) -> Floats:
        return z_of_keys(keys)

    def keys(self, statistics: Floats, links: Floats) -> Floats:
        return keys_of_z(statistics / np.sqrt(links))


@dataclass(frozen=True)
class Uniform(_Combination):
    """All links between two clusters, combined as a sum of p-values (Edgington's method).

        1 − Γ = the probability that ab uniform numbers sum to less than Σq

    Each of the ab links γ between clusters of sizes a and b has a p-value q = 1 − γ. No single
    link can dominate. It is exact for up to 20 links, and where Σq or Σγ is at most 1; otherwise
    normal. A merge can be lower than the one before.
    """

    name = "uniform"

    def statistics(self, keys: Floats) -> Floats:
        return keys

    def combine(self, ac: Floats, bc: Floats, ab: Floats, *sizes: Number) -> Floats:
        """The key of the mean link, which keeps the digits of both Σq and Σγ."""
        return _AVERAGE.update_keys(ac, bc, ab, *sizes)

    def keys(self, statistics: Floats, links: Floats) -> Floats:
        from scipy.special import gammaln

        log_links = np.log(links)
        of_q, of_link = log_tail(statistics) + log_links, log_links - np.exp(statistics)
        # The distribution is symmetric, so the lesser sum gives the lesser tail.
        log_sum = np.minimum(of_q, of_link)
        total = np.exp(log_sum)
        lesser = log_tail(keys_of_z((links / 2 - total) / np.sqrt(links / 12)))
        for count in np.unique(links[(links <= _MOST_SUMMED_EXACTLY) & (log_sum > 0)]):
            at = (links == count) & (log_sum > 0)
            lesser[at] = np.log(_irwin_hall(total[at], int(count)))
        lesser = np.where(log_sum <= 0, links * log_sum - gammaln(links + 1), lesser)
        return np.where(of_q <= of_link, keys_of_tails(lesser), np.log(-lesser))


@dataclass(frozen=True)
class Maximum(_Combination):
    """The weakest link between two clusters, judged against chance.

        1 − Γ = (max q)^(ab)

    Each of the ab links γ between clusters of sizes a and b has a p-value q = 1 − γ. This is to
    complete linkage what `avl` is to single linkage. A merge can be lower than the one before.
    """

    name = "maximum"

    def statistics(self, keys: Floats) -> Floats:
        return log_tail(keys)

    def combine(self, ac: Floats, bc: Floats, ab: Floats, *sizes: Number) -> Floats:
        return np.maximum(ac, bc)

    def keys(self, statistics: Floats, links: Floats) -> Floats:
        return keys_of_tails(links * statistics)


def _irwin_hall(x: Floats, count: int) -> Floats:
    """The cdf of a sum of uniforms, on its lower half, where few terms cancel."""
    steps = np.arange(count // 2 + 1)
    factors = np.array([(-1) ** step * comb(count, step) for step in steps]) / factorial(count)
    return np.asarray(np.maximum(x[:, None] - steps, 0) ** count @ factors)


def _log_gamma_tails(shape: Floats, x: Floats) -> tuple[Floats, Floats]:
    """The logarithms of the upper and lower regularised gamma functions, without underflow."""
    from scipy.special import gammainc, gammaincc, gammaln, hyp1f1

    upper, lower = gammaincc(shape, x), gammainc(shape, x)
    log_upper, log_lower = np.log(np.maximum([upper, lower], _UNDERFLOW))
    if (far := upper < _UNDERFLOW).any():
        n, y = shape[far], x[far]
        fraction = np.zeros(len(n))  # Legendre's continued fraction
        for i in range(_FRACTION_TERMS, 0, -1):
            fraction = i * (i - n) / (y + 2 * i + 1 - n - fraction)
        log_upper[far] = n * np.log(y) - y - gammaln(n) - np.log(y + 1 - n - fraction)
    if (far := lower < _UNDERFLOW).any():
        n, y = shape[far], x[far]
        log_lower[far] = n * np.log(y) - y - gammaln(n + 1) + np.log(hyp1f1(1, n + 1, y))
    return log_upper, log_lower
