"""Trees written straight from their definitions, and ways to grow the real ones."""

from dataclasses import dataclass
from itertools import combinations
from math import comb, factorial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from scipy.spatial.distance import squareform

from partita.core.plugins.registry import Registry
from partita.core.reading import table_as_given
from partita.core.trees.similarity.coefficient import Coefficient
from partita.core.trees.similarity.matrix import Similarity
from partita.core.trees.spec import TreeSpec

REGISTRY = Registry()
SUBJECTS = Path(__file__).parents[1] / "examples" / "subjects.csv"


def criterion(name, **parameters):
    return REGISTRY.named("criterion", name)(**parameters)


def coefficient(name, **parameters):
    return REGISTRY.named("coefficient", name)(**parameters)


class _Stated(Similarity):
    def __init__(self, table, z):
        super().__init__(table)
        self._z = z

    def values(self):
        return self._z / 100

    def common_z(self):
        return self._z.copy()


@dataclass(frozen=True)
class Stated(Coefficient):
    """Hands the engine these z, and s = z/100."""

    name = "stated"
    z: tuple = ()

    def similarity(self, table, seed):
        return _Stated(table, np.array(self.z, float))


def tree_of_z(z, rule, scale, names=None):
    p = len(squareform(np.asarray(z)))
    table = table_as_given(pd.DataFrame(np.eye(3, p), columns=names or letters(p)))
    return TreeSpec(coefficient=Stated(tuple(z)), criterion=rule, scale=scale).grow(table)


def tree_of(data, measure, rule, scale=None):
    spec = TreeSpec(coefficient=measure, criterion=rule, scale=scale or rule.scales[0])
    return spec.grow(table_as_given(data))


def letters(p):
    return [f"v{at:03}" for at in range(p)]


def merged_sets(linkage, names):
    """For each merge, the set of its two sets of names."""
    clusters, merges = [frozenset([name]) for name in names], []
    for left, right in np.asarray(linkage)[:, :2].astype(int):
        merges.append({clusters[left], clusters[right]})
        clusters.append(clusters[left] | clusters[right])
    return merges


def as_sets(merges):
    return [set(map(frozenset, merge)) for merge in merges]


def planted(groups=3, size=5, rows=200, strength=1.0, seed=0):
    rng = np.random.default_rng(seed)
    factors = np.repeat(rng.normal(size=(rows, groups)), size, axis=1)
    names = [f"{'abcdefghij'[group]}{at}" for group in range(groups) for at in range(size)]
    return pd.DataFrame(strength * factors + rng.normal(size=factors.shape), columns=names)


def naive(p, value, merged=lambda *clusters: None):
    """Merge the pair of least value; ties by the later, then the earlier, of their last leaves."""
    clusters, merges, values = [(leaf,) for leaf in range(p)], [], []

    def order(pair):
        return round(value(*pair), 9), *sorted(map(max, pair), reverse=True)

    while len(clusters) > 1:
        pair = min(combinations(clusters, 2), key=order)
        first, second = sorted(pair, key=lambda cluster: (-len(cluster), max(cluster)))
        values.append(value(first, second))
        clusters = [cluster for cluster in clusters if cluster not in pair]
        merged(first, second, clusters)
        clusters.append(first + second)
        merges.append({frozenset(first), frozenset(second)})
    return merges, values


def of_links(z, tail):
    """A criterion that is a function of the links between two clusters."""
    gamma = squareform(stats.norm.cdf(z))
    return naive(len(gamma), lambda a, b: tail(gamma[np.ix_(a, b)].ravel()))


def of_recurrence(distances, coefficients, value=lambda d, a, b: d):
    square = squareform(distances)
    known = {frozenset([(i,), (j,)]): square[i, j] for i, j in combinations(range(len(square)), 2)}

    def merged(first, second, others):
        for other in others:
            ac, bc = known[frozenset([first, other])], known[frozenset([second, other])]
            alpha_a, alpha_b, beta, delta = coefficients(len(first), len(second), len(other))
            between = known[frozenset([first, second])]
            known[frozenset([first + second, other])] = (
                alpha_a * ac + alpha_b * bc + beta * between + delta * abs(ac - bc)
            )

    return naive(len(square), lambda a, b: value(known[frozenset([a, b])], len(a), len(b)), merged)


def power(links, epsilon, xi):
    return 1 + epsilon * (links**xi - 1)


def sum_of_uniforms(q):
    n, x = len(q), q.sum()
    if n > 20 and 1 < x < n - 1:
        return stats.norm.cdf(x, n / 2, np.sqrt(n / 12))
    return sum((-1) ** k * comb(n, k) * (x - k) ** n for k in range(int(x) + 1)) / factorial(n)


TAILS = {
    "sl": lambda g: 1 - g.max(),
    "avb": lambda g: 1 - g.max() ** np.sqrt(len(g)),
    "avl": lambda g: 1 - g.max() ** len(g),
    "single": lambda g: 1 - g.max(),
    "complete": lambda g: 1 - g.min(),
    "average": lambda g: 1 - g.mean(),
    "fisher": lambda g: stats.chi2.sf(-2 * np.log1p(-g).sum(), 2 * len(g)),
    "normal": lambda g: stats.norm.sf(stats.norm.ppf(g).sum() / np.sqrt(len(g))),
    "uniform": lambda g: sum_of_uniforms(1 - g),
    "maximum": lambda g: (1 - g.min()) ** len(g),
}


def items(seed, sizes, *, alike=0.3, n=500):
    """Ratings in scales a, b, c… whose factors correlate `alike`. Each second item is reversed."""
    rng = np.random.default_rng(seed)
    if np.ndim(alike) == 0:
        alike = np.eye(len(sizes)) * (1 - alike) + alike
    traits = (rng.normal(size=(n, len(sizes))) @ np.linalg.cholesky(alike).T).repeat(sizes, axis=1)
    values = (0.7 * traits + 0.714 * rng.normal(size=traits.shape)) * (-1) ** np.arange(sum(sizes))
    names = [f"{chr(97 + scale)}{at}" for scale, size in enumerate(sizes) for at in range(size)]
    return pd.DataFrame(1 + np.digitize(values, [-1.3, -0.4, 0.4, 1.3]), columns=names)
