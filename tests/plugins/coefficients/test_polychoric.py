import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from scipy.special import ndtr, ndtri

from partita.plugins.coefficients.bivariate_normal import excess
from tests.plugins.coefficients.building import measure, table_of

NODES, WEIGHTS = np.polynomial.legendre.leggauss(300)


def rectangle(left, right, bottom, top, rho):
    """By integrating the conditional normal, from the tail that keeps small cells accurate."""
    x = (left + right) / 2 + (right - left) / 2 * NODES
    low, high = ((edge - rho * x) / np.sqrt(1 - rho**2) for edge in (bottom, top))
    inner = np.where(low > 0, ndtr(-low) - ndtr(-high), ndtr(high) - ndtr(low))
    return (right - left) / 2 * WEIGHTS @ (inner * np.exp(-x * x / 2)) / np.sqrt(2 * np.pi)


def most_likely(counts):
    h, k = (np.r_[-9, ndtri(m.cumsum()[:-1] / m.sum()), 9] for m in (counts.sum(1), counts.sum(0)))

    def loss(rho):
        cells = zip(*np.nonzero(counts), strict=True)
        return -sum(
            counts[i, j] * np.log(max(rectangle(*h[i : i + 2], *k[j : j + 2], rho), 1e-300))
            for i, j in cells
        )

    return minimize_scalar(loss, bounds=(-0.9999, 0.9999), options={"xatol": 1e-9}).x


def rho_of(counts):
    cells = np.argwhere(counts)
    return measure("polychoric", table_of(cells, "ordinal", counts[counts > 0])).s.item()


@pytest.mark.parametrize("rho", [-0.98, -0.6, 0.1, 0.74, 0.76, 0.99])
def test_bivariate_normal(rho):
    h, k = np.array([[0, 0, 1.2, -2, 0.5], [0, -1, 1.1, 0.7, 0]])
    expected = [rectangle(-9, a, -9, b, rho) - ndtr(a) * ndtr(b) for a, b in zip(h, k, strict=True)]
    assert_allclose(excess(h, k, np.full(5, rho)), expected, atol=1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_sparse_and_strong_tables_reach_the_maximum(seed):
    rng = np.random.default_rng(seed)
    rho, n = rng.choice([-0.9, 0, 0.5, 0.95]), rng.choice([40, 2000])
    latent = rng.multivariate_normal([0, 0], [[1, rho], [rho, 1]], n)
    edges = [[-9, -1, 0, 0.4, 1, 9], [-9, -0.5, 0.8, 9]]
    counts = np.histogram2d(*latent.T, edges)[0]
    counts[0, -1] += 1
    counts[0, 0] += 1
    assert rho_of(counts) == pytest.approx(most_likely(counts), abs=1e-6)


@pytest.mark.parametrize("direction", [1, -1])
def test_one_careless_answer_among_near_copies(direction):
    counts = np.diag([300.0, 900, 1500, 900, 300]) + 20 * (np.eye(5, k=1) + np.eye(5, k=-1))
    counts[0, 4] = 1
    assert direction * rho_of(counts[::direction]) == pytest.approx(most_likely(counts), abs=1e-6)


def test_a_balanced_fourfold_table_has_a_closed_form():
    assert rho_of(np.array([[40, 10], [10, 40]])) == pytest.approx(np.cos(np.pi * 0.2), abs=1e-12)


def test_tables_without_discordant_rows_are_at_the_bound():
    counts = np.array([[5, 3, 0], [0, 4, 0], [0, 2, 6]])
    assert (rho_of(counts), rho_of(counts[::-1])) == (1, -1)
