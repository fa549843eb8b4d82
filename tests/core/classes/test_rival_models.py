"""The models without classes, against their definitions."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats
from scipy.special import log_softmax, logsumexp
from sklearn.decomposition import FactorAnalysis

from partita.core.classes.rivals.nodes import MOST_TRAITS, NormalTraits, Points, SkewedTraits
from partita.core.classes.rivals.normal import Measurements, n_parameters
from partita.core.classes.rivals.ranking import Entry, Ranking
from partita.core.classes.rivals.traits import TraitModel
from partita.core.classes.rivals.transforms import standardised
from partita.core.data.table import Column, Table
from tests.classing import table_of


def measured(values, weights=None, kind="continuous"):
    columns = tuple(Column(name=f"{kind}{j}", kind=kind, values=v) for j, v in enumerate(values.T))
    return Table(columns=columns, weights=np.ones(len(values)) if weights is None else weights)


def one_factor(rng, n, width, gaps=0.0):
    values = 0.7 * rng.normal(size=(n, 1)) + 0.7 * rng.normal(size=(n, width))
    values[:, 1:][rng.random((n, width - 1)) < gaps] = np.nan
    return values


def ratings(values, cuts, weights=None):
    table = table_of(np.where(np.isnan(values), -1, np.digitize(values, cuts)), weights)
    return replace(table, columns=tuple(replace(each, kind="ordinal") for each in table.columns))


def of_every_kind(rng):
    values, weights = one_factor(rng, 60, 7, gaps=0.2), rng.uniform(0.5, 2, 60)
    columns = ratings(values[:, :3], [-0.5, 0.5]).columns
    columns += measured(values[:, 3:5]).columns
    columns += measured(np.floor(2 * np.exp(values[:, 5:])), kind="count").columns
    return Table(columns=columns, weights=weights)


NODES = [NormalTraits(2), SkewedTraits(1), Points(np.eye(2, 4), np.full(4, 0.25))]


@settings(deadline=None, max_examples=15, derandomize=True)
@given(st.integers(0, 999), st.sampled_from(NODES), st.booleans())
def test_the_gradient_is_that_of_the_likelihood(seed, nodes, in_order):
    rng = np.random.default_rng(seed)
    model = TraitModel(of_every_kind(rng), in_order)
    start = model.start(nodes)
    point, step = start.point + 0.2 * rng.normal(size=len(start.point)), 1e-6
    along = rng.normal(size=len(point))
    up, down = (
        model.evaluate(start.at(point + s * along, 0), model.rows)[0] for s in (step, -step)
    )
    slope = model.evaluate(start.at(point, 0), model.rows)[1] @ along
    assert slope == pytest.approx((up - down) / (2 * step), rel=1e-5, abs=1e-4)


def test_one_trait_is_the_generalised_partial_credit_model_at_its_maximum():
    rng = np.random.default_rng(0)
    table = ratings(one_factor(rng, 150, 4, gaps=0.15), [-0.5, 0.5], rng.integers(1, 4, 150))
    nodes, shares = np.polynomial.hermite_e.hermegauss(41)

    def misfit(point):
        joint = np.log(shares / shares.sum())
        for column, (slope, *steps) in zip(table.columns, point.reshape(4, 3), strict=True):
            logits = np.array([0, *steps])[:, None] + slope * np.outer(np.arange(3), nodes)
            joint = joint + np.vstack([log_softmax(logits, axis=0), 0 * nodes])[column.values]
        return -table.weights @ logsumexp(joint, axis=1)

    model = TraitModel(table, in_order=True)
    fit = model.fit(model.start(NormalTraits(1)), model.rows, 1e-6)
    assert fit.loglik == pytest.approx(-optimize.minimize(misfit, np.full(12, 0.5)).fun, abs=0.01)
    assert model.n_params(fit.nodes) == 12


@pytest.mark.parametrize("traits", [1, 2, 3])
def test_traits_behind_measurements_are_factor_analysis(traits):
    rng = np.random.default_rng(traits)
    values = np.hstack([one_factor(rng, 200, 4) for _ in range(traits)])
    expected = FactorAnalysis(traits, tol=1e-6, svd_method="lapack").fit(values).score(values) * 200
    data = standardised(measured(values))
    model = TraitModel(data.table, in_order=True)
    on_nodes = model.fit(model.start(NormalTraits(traits)), model.rows, 1e-3)
    assert on_nodes.loglik + data.log_jacobian == pytest.approx(expected, abs=traits**2 / 3)
    exact = Measurements(data.table).fit(traits, 1e-6)
    assert exact.loglik + data.log_jacobian == pytest.approx(expected, abs=0.01)
    assert model.n_params(on_nodes.nodes) == n_parameters(4 * traits, traits)


@pytest.mark.parametrize("traits", range(1, MOST_TRAITS + 1))
def test_the_nodes_have_the_moments_of_independent_normals(traits):
    places, log_shares = NormalTraits(traits).at(np.empty(0))
    assert_allclose(places @ np.exp(log_shares), 0, atol=1e-12)
    assert_allclose(places * np.exp(log_shares) @ places.T, np.eye(traits), atol=0.02)


def test_independent_counts_are_negative_binomial():
    counts = np.random.default_rng(0).negative_binomial(2, 0.3, 300).astype(float)
    model = TraitModel(measured(counts[:, None], kind="count"), in_order=True)
    best = optimize.minimize_scalar(
        lambda r: -stats.nbinom.logpmf(counts, r, r / (r + counts.mean())).sum(), bounds=(0.1, 20)
    )
    fit = model.fit(model.start(NormalTraits(0)), model.rows, 1e-8)
    assert fit.loglik == pytest.approx(-best.fun, abs=1e-4)


def test_points_on_enough_traits_have_the_parameters_of_free_classes():
    table = table_of(np.random.default_rng(0).integers(3, size=(50, 5)))
    model = TraitModel(table, in_order=False)
    assert model.n_params(Points(np.eye(2, 3), np.full(3, 1 / 3))) == 2 + 3 * 5 * 2


def test_simulated_rows_have_the_moments_of_those_fitted():
    rng = np.random.default_rng(0)
    table = of_every_kind(rng)
    model = TraitModel(replace(table, weights=np.ones(60)), in_order=True)
    drawn = model.draw(model.fit(model.start(NormalTraits(1)), model.rows, 1e-3), 20_000, rng)
    assert_allclose(drawn.mean(axis=0), np.nanmean(table.numbers(), axis=0), rtol=0.08, atol=0.08)
    assert np.corrcoef(drawn.T).min() > 0.15


@pytest.mark.parametrize("degrees", [np.inf, 10.0])
def test_an_ellipse_with_gaps_has_the_density_of_what_was_answered(degrees):
    rng = np.random.default_rng(0)
    values = one_factor(rng, 80, 4, gaps=0.3) / np.sqrt(rng.chisquare(5, (80, 1)) / 5)
    weights = rng.uniform(0.5, 2, 80)
    rows = Measurements(measured(values, weights))
    fit = rows.fit(4, 1e-9, rows.fit(0, 1e-3)._replace(degrees=degrees))

    def loglik(mean, scatter):
        laws = (
            stats.multivariate_t(mean[seen], scatter[np.ix_(seen, seen)], fit.degrees)
            for seen in ~np.isnan(values)
        )
        return weights @ [law.logpdf(x[~np.isnan(x)]) for law, x in zip(laws, values, strict=True)]

    assert fit.loglik == pytest.approx(loglik(fit.mean, fit.scatter))
    for sign in 1, -1:
        assert loglik(fit.mean + sign * 0.01, fit.scatter) < fit.loglik
        assert loglik(fit.mean, fit.scatter + sign * 0.01) < fit.loglik


@pytest.mark.parametrize("side", [1, -1])
def test_a_transformed_normal_has_the_likelihood_of_a_lognormal(side):
    values = 50 * np.random.default_rng(0).lognormal(0, 0.8, 2000)
    data = standardised(measured(side * values[:, None]), cost=4)
    ours = stats.norm.logpdf(data.table.numbers()).sum() + data.log_jacobian
    theirs = stats.lognorm.logpdf(values, *stats.lognorm.fit(values)).sum()
    assert ours == pytest.approx(theirs, abs=3)
    assert data.n_params == 2


@pytest.mark.parametrize("law", [stats.t(4), stats.uniform(), stats.gamma(2)])
def test_the_jacobian_is_the_slope_of_the_transform(law):
    values = law.ppf((np.arange(4000) + 0.5) / 4000)
    data = standardised(measured(values[:, None]), cost=4)
    slopes = np.gradient(data.table.numbers()[:, 0], values)
    assert data.reshaped
    assert data.log_jacobian == pytest.approx(np.log(slopes).sum(), abs=0.5)


def test_a_normal_column_is_not_reshaped():
    assert not standardised(measured(np.random.default_rng(0).normal(size=(500, 3))), 3).reshaped


def entry(loglik, **others):
    return Entry(model="", loglik=loglik, n_params=0, **others)


def test_the_contest_ends_when_the_side_behind_has_no_model_left():
    replies = iter([entry(-80, has_classes=True), entry(-75, has_classes=True)])
    rounds = iter([[entry(loglik, replies=replies)] for loglik in (-120, -90, -60, -10)])
    ranking = Ranking(100, 100)
    ranking.run(entry(-100, has_classes=True), rounds)
    assert [each.loglik for each in ranking.entries] == [-100, -120, -90, -80, -60, -75]


def test_a_fit_to_a_sample_is_finished_only_if_it_could_win():
    near, far = (entry(each, slack=50, finish=lambda: entry(-99)) for each in (-140, -170))
    ranking = Ranking(100, 100)
    ranking.run(entry(-100, has_classes=True), [[far], [near]])
    assert [each.loglik for each in ranking.entries] == [-100, -170, -99]
