"""Gaussian mixtures beside scikit-learn: one thread, CPU time, tol 1e-8."""

from collections.abc import Iterator

from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, at_same_optimum, cpu_timed
from benchmarks.planted import planted
from benchmarks.suites.mixtures import TOL, fit


def rows() -> Iterator[Row]:
    with threadpool_limits(1):
        yield _gaussian("diagonal", "diag")
        yield _gaussian("full", "full")


def _gaussian(covariance: str, their_name: str) -> Row:
    frame = planted(10_000, 5, measures=10, correlated=covariance == "full")
    peer = GaussianMixture(5, covariance_type=their_name, n_init=64, random_state=0)
    peer.set_params(tol=TOL / len(frame), max_iter=20_000)
    seconds = cpu_timed(lambda: peer.fit(frame), 1)[0]
    work = f"Gaussian, {covariance}, 10,000 × 10, k = 5, 64 starts, against scikit-learn"
    ours = fit(frame, 5, 64, covariance=covariance)
    return at_same_optimum(work, ours, seconds, peer.score(frame) * len(frame), 5)
