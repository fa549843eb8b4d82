"""By simulation: how often a tree's p-value calls noise clusters, and finds planted ones."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import partita
from benchmarks.harness import Row

LEVEL, NOISY_TABLES, PLANTED_TABLES = 0.05, 200, 20
GROUPS = np.repeat(np.arange(4), [7, 5, 4, 4])

Maker = Callable[[np.random.Generator, float], pd.DataFrame]


def _latent(rng: np.random.Generator, strength: float, rows: int) -> np.ndarray:
    return strength * rng.normal(size=(rows, GROUPS.max() + 1))[:, GROUPS]


def measurements(rng: np.random.Generator, strength: float) -> pd.DataFrame:
    values = _latent(rng, strength, 200) + rng.normal(size=(200, len(GROUPS)))
    return pd.DataFrame(values).add_prefix("x")


def ratings(rng: np.random.Generator, strength: float) -> pd.DataFrame:
    """Skewed five-point items, with 5% of the answers missing."""
    answers = (measurements(rng, strength) + rng.uniform(2, 4, len(GROUPS))).round().clip(1, 5)
    return answers.mask(rng.random(answers.shape) < 0.05)


def counts(rng: np.random.Generator, strength: float) -> pd.DataFrame:
    """Totals are lognormal: the largest row is some 60 times the least, and the column 40."""
    means = 50 * np.outer(rng.lognormal(size=30), rng.lognormal(size=len(GROUPS)))
    cells = rng.poisson(means * np.exp(_latent(rng, strength / 2, 30)))
    return pd.DataFrame(cells, [f"place {row}x" for row in range(30)]).add_prefix("x")


def _on_noise(make: Maker) -> Row:
    """With 19 null tables, p is 0.05 just when the data beat them all."""
    tables = (make(np.random.default_rng([0, at]), 0) for at in range(NOISY_TABLES))
    studies = [
        partita.cluster_variables(table, permutations=19, seed=seed, no_store=True)
        for seed, table in enumerate(tables)
    ]
    p = np.array([study.metrics["p_value"] for study in studies])
    low, high = np.array(stats.binom.interval(0.99, NOISY_TABLES, LEVEL)) / NOISY_TABLES
    share = np.mean(p <= LEVEL)
    return Row(
        f"p ≤ 0.05 on noise: {make.__name__}",
        f"{share:.1%}",
        f"{low:.1%} to {high:.1%}",
        low <= share <= high,
        f"{NOISY_TABLES} tables; the target is the 99% interval around 5%; mean p {p.mean():.2f}",
    )


def _on_planted(make: Maker) -> Iterator[Row]:
    planted = [set(np.flatnonzero(group == GROUPS)) for group in set(GROUPS)]
    figures = []
    for seed in range(PLANTED_TABLES):
        table = make(np.random.default_rng([1, seed]), 1)
        study = partita.cluster_variables(table, bootstrap=50, seed=seed, no_store=True)
        tree, support = study.answer.tree, study.answer.artifact("au")
        au = [p for at, p in enumerate(support) if set(tree.members(tree.leaves + at)) in planted]
        ari = adjusted_rand_score(GROUPS, study.members.cluster)
        published = partita.cluster_variables(
            table, choose_by="stat", permutations=0, no_store=True
        )
        by_stat = adjusted_rand_score(GROUPS, published.members.cluster)
        figures.append((study.metrics["p_value"] <= LEVEL, len(au), sum(au), ari, by_stat))
    power, found, au, ari, by_stat = np.mean(figures, axis=0)
    share, au = found / len(planted), au / found
    yield Row(
        f"four planted clusters, the default cut: {make.__name__}",
        f"mean ARI {ari:.2f}",
        "≥ 0.90",
        ari >= 0.9,
        f"{PLANTED_TABLES} tables; the cut at the highest stat has {by_stat:.2f}",
    )
    yield Row(
        f"four planted clusters, test and support: {make.__name__}",
        f"p ≤ 0.05 in {power:.0%}; {share:.0%} are branches, with mean AU {au:.2f}",
        "each ≥ 90%",
        min(power, share, au) >= 0.9,
        f"{PLANTED_TABLES} tables, default settings",
    )


def rows() -> Iterator[Row]:
    for make in measurements, ratings, counts:
        yield _on_noise(make)
        yield from _on_planted(make)
