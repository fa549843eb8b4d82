"""The normal, Poisson and mixed models against their definitions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn.mixture import GaussianMixture

import partita
from partita.core.classes.estimation.search import Search
from partita.core.classes.model.latent import LatentModel
from partita.core.classes.model.layout import Solution
from partita.core.classes.model.shares import Shares
from partita.plugins.mixtures.numeric import Gaussian, Mixed, Poisson
from tests.mixing import fitted, planted, table_of

MODELS = [
    Mixed(variances=variances, covariance=covariance)
    for variances in ("free", "equal")
    for covariance in ("diagonal", "full")
]


def covariances_of(parameters):
    if "covariances" in parameters:
        return parameters["covariances"]
    return np.array([np.diag(each) for each in parameters["variances"]])


def loglik_by_definition(frame, weights, shares, parameters):
    x, n, c = (frame.filter(regex=f"^{letter}").to_numpy() for letter in "xnc")
    total = 0.0
    for row, weight in enumerate(weights):
        seen, terms = ~np.isnan(x[row]), []
        for k, share in enumerate(shares):
            term = share * np.nanprod(stats.poisson.pmf(n[row], parameters["rates"][k]))
            for j in np.flatnonzero(~np.isnan(c[row])):
                term *= parameters["probabilities"][k, 3 * j + int(c[row, j])]
            if seen.any():
                covariance = covariances_of(parameters)[k][np.ix_(seen, seen)]
                mean = parameters["means"][k, seen]
                term *= stats.multivariate_normal.pdf(x[row, seen], mean, covariance)
            terms.append(term)
        total += weight * np.log(sum(terms))
    return total


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_a_fit_with_gaps_and_weights_is_a_fixed_point_of_the_defined_likelihood(model):
    frame = planted("cxnxcxn", n=150, missing=0.3)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(frame))
    table = table_of(frame, weights)
    search = Search(LatentModel(model, Shares(), table, 2), table.weights, np.random.default_rng(0))
    search.run_exactly(8, 1e-12)
    (_, parameters), shares = search.solution()
    defined = loglik_by_definition(frame, table.weights, shares, parameters)
    fit = fitted(table, model, starts=1).at(*search.solution())
    assert search.best_loglik == pytest.approx(defined, abs=1e-7)
    assert fit.loglik == pytest.approx(defined, abs=1e-7)
    updated = model.update(table, fit.posteriors * table.weights[:, None], parameters)
    for name, values in parameters.items():
        assert_allclose(updated[name], values, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_no_direction_raises_the_likelihood_of_a_fit_with_gaps(model):
    fit = fitted(table_of(planted("cxxxn", missing=0.3)), model, tol=1e-12)
    layout, rng = fit.latent.layout, np.random.default_rng(0)
    best = layout.pack(fit.solution)
    for _ in range(6):
        shares = {"shares": rng.dirichlet([1, 1])}
        other = layout.pack(Solution(shares, model.start(fit.table, 2, rng)))

        def loss(step, other=other):
            solution = layout.unpack(best + step * (other - best))
            return -fit.at(solution, solution.structure["shares"]).loglik

        assert abs(optimize.minimize_scalar(loss, bounds=(-0.01, 0.01)).x) < 1e-4


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("diag", Gaussian()),
        ("full", Gaussian(covariance="full")),
        ("tied", Gaussian(covariance="full", variances="equal")),
    ],
)
def test_complete_measurements_give_the_fit_of_scikit_learn(theirs, ours):
    frame = planted("xxx", n=400, k=3)
    peer = GaussianMixture(3, covariance_type=theirs, reg_covar=0, tol=1e-12, max_iter=5000)
    peer.set_params(n_init=3, random_state=0).fit(frame)
    fit = fitted(table_of(frame), ours, 3)
    assert -2 * fit.loglik + fit.n_params * np.log(400) == pytest.approx(peer.bic(frame), abs=1e-4)
    assert_allclose(fit.parameters["means"], peer.means_[np.argsort(-peer.weights_)], atol=1e-3)


def test_one_class_of_counts_has_the_mean_as_its_rate():
    frame = planted("nn", missing=0.2)
    fit = fitted(table_of(frame), Poisson(), 1)
    assert_allclose(fit.parameters["rates"][0], frame.mean())
    assert fit.loglik == pytest.approx(np.nansum(stats.poisson.logpmf(frame, frame.mean())))


@pytest.mark.parametrize("model", MODELS[:2], ids=str)
def test_a_frequency_is_that_many_rows(model):
    frame, counts = planted("cxxn", missing=0.2), np.arange(200) % 3 + 1
    repeated = frame.loc[frame.index.repeat(counts)]
    assert fitted(table_of(frame, counts), model).loglik == pytest.approx(
        fitted(table_of(repeated), model).loglik
    )


@settings(max_examples=10)
@given(st.sampled_from(MODELS), st.integers(-8, 8), st.integers(0, 6))
def test_units_and_origin_do_not_change_the_classes(model, power, shift):
    frame = planted("xxx", missing=0.1)
    moved = frame.assign(x1=(frame.x1 + 10.0**shift) * 10.0**power)
    first, second = (fitted(table_of(each), model, starts=8) for each in (frame, moved))
    assert_allclose(first.posteriors, second.posteriors, atol=1e-3)
    assert second.loglik == pytest.approx(first.loglik - frame.x1.count() * power * np.log(10))


@pytest.mark.parametrize("model", MODELS[:2], ids=str)
def test_draws_have_the_parameters_that_they_were_drawn_from(model):
    frame = planted("cxxn")
    fit = fitted(table_of(frame.assign(x2=frame.x2 + frame.x1)), model)
    classes = np.arange(200_000) % 2
    drawn = pd.DataFrame(model.draw(fit.table, fit.parameters, classes, np.random.default_rng(0)))
    for c, rows in drawn.groupby(classes):
        shares = rows.c0.value_counts(normalize=True).sort_index()
        assert_allclose(shares, fit.parameters["probabilities"][c], atol=0.005)
        assert_allclose(rows[["x1", "x2"]].mean(), fit.parameters["means"][c], atol=0.05)
        assert_allclose(rows[["x1", "x2"]].cov(), covariances_of(fit.parameters)[c], 0.02, 0.1)
        assert rows.n3.mean() == pytest.approx(fit.parameters["rates"][c, 0], rel=0.01)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (
            planted("xxx").eval("x9 = x0 + x2"),
            {"set": {"covariance": "full"}},
            "'x0', 'x2' and 'x9'",
        ),
        (planted("x" * 12, n=10), {"set": {"covariance": "full"}}, "12 in 10 rows"),
        (planted("xx"), {"model": "poisson"}, "whole numbers from 0"),
        (planted("xx").assign(w=list("abcd") * 50), {"model": "gaussian"}, "'w' holds words"),
    ],
)
def test_columns_that_do_not_suit_are_named(frame, options, message):
    with pytest.raises(partita.InputError, match=message):
        partita.select_classes(frame, k=2, no_store=True, **options)
