"""The growth families against their definitions."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.polynomial.polynomial import polyval
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

from partita.core.classes.estimation.em import run_em
from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.estimation.step import em_step
from partita.core.data.people import visit_name
from partita.core.data.table import Column, Table
from partita.core.trajectories.rivals.covariances import Covariances
from partita.core.trajectories.rivals.random_effects import RandomEffects
from partita.core.trajectories.rivals.thresholds import Thresholds
from partita.core.trajectories.visits import Visits
from partita.plugins.mixtures.growth.gaussian import GaussianGrowth
from partita.plugins.mixtures.growth.linked import LogisticGrowth, PoissonGrowth

FAMILIES = [
    GaussianGrowth(degree=2, time="t"),
    GaussianGrowth(degree=0, time="t", random="intercept"),
    GaussianGrowth(degree=1, time="t", random="slope"),
    GaussianGrowth(degree=2, time="t", random="slope", variances="free"),
    PoissonGrowth(degree=2, time="t"),
    LogisticGrowth(degree=1, time="t"),
]
each_family = pytest.mark.parametrize("family", FAMILIES, ids=repr)


def people(family, seed=0, n=90, origin=0.0):
    """Two classes. Half of the people have times of their own, and some visits are missing."""
    rng = np.random.default_rng(seed)
    times = np.arange(5.0) + rng.uniform(0, 0.9, (n, 5)) * (np.arange(n) % 2)[:, None]
    linear = (np.arange(n) % 3 == 0)[:, None] * (0.5 + 0.6 * times) - 0.5
    values = {
        "identity": 2 * linear + rng.normal(0, 0.5, (n, 1)) + rng.normal(0, 0.5, (n, 5)),
        "log": rng.poisson(np.exp(linear)),
        "logit": rng.random((n, 5)) < special.expit(2 * linear - 1),
    }[family.link].astype(float)
    values[:, 1:][rng.random((n, 4)) < 0.2] = np.nan
    columns = [
        Column(name=visit_name(name, at), kind="continuous", values=each)
        for name, matrix in (("y", values), ("t", times + origin))
        for at, each in enumerate(matrix.T)
    ]
    return Table(columns=tuple(columns), weights=rng.integers(1, 3, n).astype(float))


def by_definition(family, reported, times, values):
    curve, spreads = np.split(reported, [family.degree + 1])
    linear = polyval(times, curve)
    if family.link == "log":
        return stats.poisson.logpmf(values, np.exp(linear)).sum()
    if family.link == "logit":
        return stats.bernoulli.logpmf(values, special.expit(linear)).sum()
    variance, a, b, c = np.pad(spreads, (0, 4 - len(spreads)))
    z = np.column_stack([np.ones(len(times)), times])
    covariance = z @ [[a, b], [b, c]] @ z.T + variance * np.eye(len(times))
    return stats.multivariate_normal.logpdf(values, linear, covariance)


@each_family
@settings(max_examples=4)
@given(seed=st.integers(0, 1000))
def test_density_is_that_of_the_reported_parameters(family, seed):
    source = people(family, seed, n=8)
    table = family.as_modelled(source)
    parameters = family.start(table, 2, np.random.default_rng(seed))
    expected = [
        [
            by_definition(family, each, t[~np.isnan(y)], y[~np.isnan(y)])
            for each in family.reported(parameters)
        ]
        for y, t in zip(*np.split(source.numbers(), 2, axis=1), strict=True)
    ]
    assert_allclose(family.log_density(table, parameters), expected, rtol=1e-8)


@each_family
def test_every_step_rises_and_the_kernel_agrees_with_numpy(family):
    model = ClassSpec(model=family, k=3).latent(people(family))
    weights = model.units.weights * (np.arange(model.table.rows) % 7 > 0)
    solution, logliks = model.start(np.random.default_rng(1)), []
    stepped = run_em(em_step(model, weights), model.layout.pack(solution)[None], np.inf)
    for _ in range(25):
        expected = model.expect(solution)
        logliks.append(weights @ expected.loglik)
        solution = model.update(solution, expected, weights)
    assert stepped.objective[0] == pytest.approx(logliks[1], abs=1e-7)
    assert np.diff(logliks).min() > -1e-8


@each_family
def test_no_optimiser_improves_the_fit(family):
    fit = ClassSpec(model=family, k=2, starts=8).fit(people(family))[0]
    table, layout = fit.patterns.table, fit.latent.layout
    directions = family.derivatives(table, fit.parameters).directions(None).swapaxes(0, 1)
    assert directions.shape[2] == family.n_parameters(table, 2)

    def misfit(step):
        point = layout.pack(fit.solution)
        point[layout.family] += (directions @ step).ravel() / 100
        return -table.weights @ fit.latent.expect(layout.unpack(point)).loglik

    polished = optimize.minimize(misfit, np.zeros(directions.shape[2]), options={"maxiter": 10})
    assert -polished.fun - fit.loglik < 1e-4


@each_family
def test_the_origin_of_time_plays_no_part(family):
    near, far = (
        ClassSpec(model=family, k=2, starts=8).fit(people(family, origin=origin))[0]
        for origin in (0, 1.7e9)
    )
    assert far.loglik == pytest.approx(near.loglik, abs=1e-3)


@each_family
def test_draws_have_the_models_moments(family):
    table = family.as_modelled(people(family))
    parameters = family.start(table, 1, np.random.default_rng(0))
    same = table.take(np.zeros(20_000, int))
    drawn = family.draw(same, parameters, np.zeros(same.rows, int), np.random.default_rng(0))
    mean, sd = family.profiles(same, parameters)["y (1)"][0]
    assert drawn["y (1)"].mean() == pytest.approx(mean, abs=0.03 * sd)
    assert drawn["y (1)"].std() == pytest.approx(sd, rel=0.03)


def test_a_thousand_visits_do_not_underflow():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1000, 20)) + np.arange(20) % 2
    columns = [Column(name=str(at), kind="continuous", values=v) for at, v in enumerate(values)]
    table = Table(columns=tuple(columns), weights=np.ones(20))
    fit = ClassSpec(model=GaussianGrowth(degree=0), k=2, starts=8).fit(table)[0]
    means = np.tile([values[:, 0::2].mean(), values[:, 1::2].mean()], 10)
    exact = stats.norm.logpdf(values, means, (values - means).std()).sum() + 20 * np.log(0.5)
    assert fit.loglik == pytest.approx(exact, abs=1e-6)


@pytest.mark.parametrize("family", FAMILIES[-2:], ids=repr)
@pytest.mark.parametrize("root", [[0.9], [0.9, 0.3, 0.6]])
def test_quadrature_equals_a_fine_grid(family, root):
    family = replace(family, degree=1)
    table = family.as_modelled(people(family, n=6))
    visits, frame = Visits.of(table), family.frame(table)
    model, point = (
        RandomEffects(family, frame, (len(root) + 1) // 2, visits),
        np.array([0.2, 0.4, *root]),
    )
    axis, (a, b, c) = np.linspace(-6, 6, 121), np.pad(root, (0, 3 - len(root)))
    first, second = (each.ravel() for each in np.meshgrid(axis, axis))
    masses = stats.norm.pdf(first) * stats.norm.pdf(second) * 0.1**2
    linear = frame.powers(visits.times, 1) @ [0.2 + a * first, 0.4 + b * first + c * second]
    terms = visits.values[..., None] * linear - family.cumulants(linear)[0]
    exact = table.weights @ np.log(np.exp((terms * visits.is_seen[..., None]).sum(axis=1)) @ masses)
    loglik, gradient = model.loglik(point)
    assert loglik == pytest.approx(exact, abs=1e-3)
    assert_allclose(
        gradient, optimize.approx_fprime(point, lambda p: model.loglik(p)[0]), atol=1e-2
    )


@pytest.mark.parametrize("others", [[-1, 0.3], [-1, 0.3, -0.5, 0.4]])
def test_richer_covariances_are_those_of_their_definition(others):
    family = FAMILIES[2]
    table = family.as_modelled(people(family, n=6))
    visits, frame = Visits.of(table), family.frame(table)
    model, root = (
        Covariances(family, frame, 3, visits),
        np.tril(np.arange(9.0).reshape(3, 3) / 9 + 0.1),
    )
    point, exact = model.point([0.2, 0.4], root, *others), 0
    for times, values, seen, weight in zip(
        visits.times, visits.values, visits.is_seen, table.weights, strict=True
    ):
        z = frame.powers(times[seen], 2)
        matrix = z @ root @ root.T @ z.T + np.diag(np.exp(z[:, :2] @ others[:2]))
        if others[2:]:
            matrix += np.exp(others[2] - np.abs(z[:, [1]] - z[:, 1]) * np.exp(others[3]))
        y = (values[seen] - frame.centre) / frame.scale
        density = stats.multivariate_normal.logpdf(y, z[:, :2] @ [0.2, 0.4], matrix)
        exact += weight * (density + len(y) * np.log(2 * np.pi) / 2)
    loglik, gradient = model.loglik(point)
    assert loglik == pytest.approx(exact, abs=1e-6)
    assert_allclose(
        gradient, optimize.approx_fprime(point, lambda p: model.loglik(p)[0]), atol=1e-4
    )


@pytest.mark.parametrize("effects", [0, 1])
def test_ordered_answers_equal_a_sum_over_classes_and_a_grid(effects):
    family = FAMILIES[2]
    table = family.as_modelled(people(family, n=6))
    visits, frame = Visits.of(table), family.frame(table)
    answers = np.digitize(visits.values, [-1, 0, 2])
    model = Thresholds(family, frame, effects, replace(visits, values=answers.astype(float)), 2)
    curves, cuts, axis = (
        [[0.2, 0.4], [2, 1]],
        np.array([-np.inf, 0, 1, 3, np.inf]),
        np.linspace(-7, 7, 141),
    )
    point, exact = model.point(curves[0], np.eye(effects), *curves[1], np.log(3), 0, np.log(2)), 0
    for curve, share in zip(curves, [0.25, 0.75], strict=True):
        linear = (frame.powers(visits.times, 1) @ curve)[..., None] + effects * axis
        upto, below = (special.expit(cuts[answers + at, None] - linear) for at in (1, 0))
        densities = ((upto - below) ** visits.is_seen[..., None]).prod(axis=1)
        exact += share * densities @ stats.norm.pdf(axis) / 10
    loglik, gradient = model.loglik(point)
    assert loglik == pytest.approx(table.weights @ np.log(exact), abs=1e-5)
    assert_allclose(
        gradient, optimize.approx_fprime(point, lambda p: model.loglik(p)[0]), atol=1e-3
    )
