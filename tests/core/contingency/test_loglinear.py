"""Fits against Poisson regression, which knows nothing of margins."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import chi2_contingency
from statsmodels.genmod.families import Poisson
from statsmodels.genmod.generalized_linear_model import GLM

from partita.core.contingency.loglinear import fit_model
from partita.core.contingency.merging import merging_loss
from partita.core.contingency.model import all_of_order, parameter_count, reduced, separators
from partita.core.contingency.search import searched_models

SHAPE = (2, 3, 2, 3)
TERMS = [*combinations(range(4), 2), *combinations(range(4), 3)]
models = st.lists(st.sampled_from(TERMS), max_size=7).map(
    lambda terms: reduced([*terms, *all_of_order(1, 4)])
)
seeds = st.integers(0, 10_000)


def indicators(model, shape):
    cells = np.indices(shape).reshape(len(shape), -1).T
    codes = (np.unique(cells[:, term], axis=0, return_inverse=True)[1].ravel() for term in model)
    return np.hstack([np.eye(code.max() + 1)[code] for code in codes])


def basis(matrix):
    return np.linalg.svd(matrix, full_matrices=False)[0][:, : np.linalg.matrix_rank(matrix)]


@settings(max_examples=25)
@given(models, seeds)
def test_a_full_table_matches_poisson_regression(model, seed):
    counts = np.random.default_rng(seed).integers(1, 60, SHAPE) * 1.0
    fit = fit_model(counts, model)
    glm = GLM(counts.ravel(), basis(indicators(model, SHAPE)), Poisson()).fit(tol=1e-12)
    assert_allclose(fit.fitted.ravel(), glm.mu, rtol=1e-8)
    assert_allclose([fit.g2, fit.chi2, fit.df], [glm.deviance, glm.pearson_chi2, glm.df_resid])
    assert fit.rank == 1 + parameter_count(model, SHAPE)
    adjusted = glm.resid_pearson / np.sqrt(1 - glm.get_hat_matrix_diag())
    assert_allclose(fit.adjusted_residuals().ravel(), adjusted, atol=1e-6)


def limit_of_newton(counts, design):
    """Damped Newton steps, under which a cell that tends to 0 falls by a factor e each time."""
    eta = np.zeros(len(counts))
    for _ in range(60):
        root = np.exp(eta / 2)
        step = design @ np.linalg.lstsq(design * root[:, None], counts / root - root, 1e-7)[0]
        eta += step / max(1, step.max())
    return np.exp(eta)


@given(models, seeds, st.sampled_from([0.4, 0.9]))
def test_zeros_take_the_right_cells_and_degrees_of_freedom(model, seed, mean):
    counts = np.random.default_rng(seed).poisson(mean, SHAPE) * 1.0
    design = indicators(model, SHAPE)
    expected = limit_of_newton(counts.ravel(), basis(design))
    fit, positive = fit_model(counts, model), expected > 1e-8
    assert_allclose(fit.fitted.ravel(), expected, atol=1e-6)
    assert fit.df == positive.sum() - np.linalg.matrix_rank(design[positive])
    assert np.isfinite(fit.adjusted_residuals()).all()
    larger = reduced([*model, (0, 1, 2), (1, 3)])
    added = np.linalg.matrix_rank(indicators(larger, SHAPE)[positive]) - fit.rank
    assert fit.df_against(larger) == added


def test_habermans_table_has_no_freedom_though_its_margins_are_positive():
    counts = np.array([0.0, 3, 4, 5, 6, 7, 8, 0]).reshape(2, 2, 2)
    fit = fit_model(counts, all_of_order(2, 3))
    assert fit.df == 0
    assert_allclose(fit.fitted, counts, rtol=1e-8)


def test_cycles_are_not_decomposable():
    assert separators(((0, 1), (1, 2), (2, 3))) == [(1,), (2,)]
    assert separators(((0, 1), (0, 3), (1, 2), (2, 3))) is None


def test_the_search_finds_a_planted_model():
    rng, planted = np.random.default_rng(0), ((0, 1, 2), (2, 3), (4,))
    design = indicators(planted, (2, 3, 2, 3, 2))
    counts = rng.poisson(np.exp(11 + design @ rng.normal(0, 0.6, design.shape[1]))) * 1.0
    counts = counts.reshape(2, 3, 2, 3, 2)

    def bic(model):
        return fit_model(counts, model).g2 + parameter_count(model, counts.shape) * np.log(
            counts.sum()
        )

    assert min(searched_models(counts), key=bic) == planted
    assert len(searched_models(counts.sum(axis=(3, 4)))) == 9


def test_merging_loses_the_difference_of_two_tests():
    counts, labels = (
        np.random.default_rng(0).poisson(20, (5, 6)) * 1.0,
        np.array([7, 2, 7, 2, 2, 0]),
    )
    whole, merged = (
        chi2_contingency(table, lambda_="log-likelihood")
        for table in (counts, counts @ (labels[:, None] == [0, 2, 7]))
    )
    loss = merging_loss(counts, labels)
    assert loss.g2 == pytest.approx(whole.statistic - merged.statistic)
    assert loss.df == whole.dof - merged.dof
    assert loss.share == pytest.approx(loss.g2 / whole.statistic)
    assert merging_loss(np.vstack([counts, [np.nan, 1, 2, 3, 4, 5]]), labels) == loss
    assert merging_loss(counts, np.arange(6)).p_value is None


def test_proportional_columns_lose_nothing_and_empty_rows_have_no_freedom():
    loss = merging_loss(np.array([[1.0, 2, 9], [3, 6, 1], [0, 0, 4]]), np.array([0, 0, 1]))
    assert (loss.g2, loss.df, loss.p_value) == (pytest.approx(0, abs=1e-12), 1, pytest.approx(1))
