"""The layout, the structures, priors and profiles, each against its definition."""

import sqlite3
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import partita
from partita.core.classes.estimation.search import Search
from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.estimation.stored import restore_fit
from partita.core.classes.inference.information import OfRows, OfUnits
from partita.core.classes.model.layout import Block, Layout, Solution
from partita.plugins.mixtures.categorical import Categorical
from partita.plugins.mixtures.numeric import Mixed
from tests.latent_models import WAVES, panel, plugin_files
from tests.mixing import fitted, planted, table_of

QUIET = {"bootstrap": 0, "no_store": True}


@given(st.integers(1, 4).flatmap(lambda k: st.permutations(range(k))))
def test_relabelling_permutes_every_class_axis(order):
    k, rng = len(order), np.random.default_rng(0)
    blocks = [
        Block("moves", [("wave", 2), ("class", k), ("class", k)]),
        Block("slopes", [("term", 3), ("class", k)], "logits", rng.normal(size=(3, 3))),
    ]
    own = {"moves": rng.dirichlet(np.ones(k), (2, k)), "slopes": rng.normal(size=(3, k))}
    family = {"means": rng.normal(size=(k, 2, 5))}
    found = Layout(blocks, family).relabelled(Solution(own, family), np.array(order))
    assert_allclose(found.structure["moves"], own["moves"][:, order][:, :, order])
    slopes = own["slopes"][:, order]
    assert_allclose(found.structure["slopes"], slopes - slopes[:, :1], atol=1e-12)
    assert_allclose(found.family["means"], family["means"][order])
    assert [block.n_free for block in blocks] == [2 * k * (k - 1), 3 * (k - 1)]


def structured(structure, group, **options):
    options = {"structure": structure, "group": group, "plugin": plugin_files(), **options}
    found = partita.select_classes(panel(), columns="c*", k=2, starts=4, **QUIET, **options)[2]
    return found, restore_fit(found.run, found.data, found.registry)


def chain_by_definition(fit, solution):
    """Each person's log-likelihood, as a sum over all paths."""
    density = np.exp(fit.model.log_density(fit.table, solution.family)).reshape(-1, WAVES, 2)
    first, moves = solution.structure["first"], solution.structure["moves"]
    return np.log(
        sum(
            first[a] * moves[a, b] * moves[b, c] * density[:, range(WAVES), [a, b, c]].prod(axis=1)
            for a, b, c in product(range(2), repeat=WAVES)
        )
    )


def test_a_chain_has_the_likelihood_and_the_errors_of_its_definition():
    found, fit = structured("chain", "visitor", tol=1e-12, errors="robust")
    assert found.metrics["loglik"] == pytest.approx(chain_by_definition(fit, fit.solution).sum())
    assert found.metrics["bic"] == pytest.approx(-2 * fit.loglik + (1 + 2 + 8) * np.log(80))

    def by_person(free):
        pairs = np.column_stack([free, 1 - free])
        own = {"first": pairs[0], "moves": pairs[1:3]}
        return chain_by_definition(fit, Solution(own, {"probabilities": pairs[3:].reshape(2, -1)}))

    def slopes(function, at, step):
        return np.array([function(at + d) - function(at - d) for d in step * np.eye(11)]) / step / 2

    own = fit.solution.structure
    at = np.r_[own["first"][0], own["moves"][:, 0], fit.parameters["probabilities"][:, ::2].ravel()]
    scores = slopes(by_person, at, 1e-6)
    bread = np.linalg.inv(slopes(lambda x: slopes(by_person, x, 1e-5).sum(axis=1), at, 1e-4))
    expected = np.sqrt(np.diag(bread @ scores @ scores.T @ bread) * 80 / 79)
    errors = found.standard_errors["se"]
    assert_allclose(errors["moves"].to_numpy()[::2], expected[1:3], rtol=1e-3)
    assert_allclose(errors["c0"].to_numpy()[:2], expected[[3, 7]], rtol=1e-3)


def test_one_type_of_cluster_is_the_plain_model():
    nested = structured("nested", "home", set={"types": 1}, outcomes=["mark"], tol=1e-11)[0]
    plain = structured("shares", "home", outcomes=["mark"], tol=1e-11)[0]
    assert nested.metrics["bic"] == pytest.approx(plain.metrics["bic"])
    assert_allclose(nested.outcomes[["estimate", "se"]], plain.outcomes[["estimate", "se"]], 1e-4)


def test_exact_information_is_that_of_the_differenced_e_step():
    fit = fitted(table_of(planted("ccxn", missing=0.2)), Mixed(), tol=1e-11)
    exact, differenced = OfRows(fit, fit.estimate.structure), OfUnits(fit)
    structure = type(fit.estimate.structure)

    def scores(self, table, expected, parameters):
        return {"shares": expected.posteriors - parameters["shares"]}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(structure, "scores", scores)
        for ours, theirs in zip(exact.slopes(), differenced.slopes(), strict=True):
            assert_allclose(ours, theirs, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("covariance", ["diagonal", "full"])
def test_equal_variances_show_as_equal_standard_deviations(covariance):
    settings = {"variances": "equal", "covariance": covariance}
    fit = partita.select_classes(planted("xxx", k=3), k=2, set=settings, **QUIET)[2]
    spreads = fit.profiles.xs("sd", level="answer")
    assert_allclose(spreads[1], spreads[2])


def test_a_plugins_profiles_are_its_own_probabilities():
    frame = partita.simulate(n=200, k=2, items=4).data
    fit = partita.select_classes(frame, k=2, model="binomial", plugin=plugin_files(), **QUIET)[2]
    p, shown = fit.run.own.artifacts["parameter.p"][:, 0], fit.profiles.loc["item_1"]
    assert_allclose(shown, stats.binom.pmf(np.arange(len(shown))[:, None], len(shown) - 1, p))


@pytest.mark.parametrize("covariance", ["diagonal", "full"])
@pytest.mark.parametrize("variances", ["free", "equal"])
def test_a_prior_is_made_up_respondents_in_each_class(covariance, variances):
    table = table_of(planted("cxxn", n=60, missing=0.2))
    model = Mixed(prior=6, covariance=covariance, variances=variances)
    fit = fitted(table, model, tol=1e-12)
    counts, item = fit.posteriors.T, table.column("c0")
    margins = item.counts(table.weights) / table.n
    seen = np.array([item.counts(each) for each in counts]) + 3 * margins
    assert_allclose(fit.parameters["probabilities"], seen / seen.sum(1, keepdims=True), atol=1e-5)
    updated = model.update(table, fit.posteriors, fit.parameters)
    for name, values in fit.parameters.items():
        assert_allclose(updated[name], values, rtol=1e-4, atol=1e-5)
    partita.check_plugin(model)


@dataclass(frozen=True)
class Smoothed(partita.Mixture):
    """Yes or no, with 20 of each added to each class. It declares no log prior."""

    name = "smoothed"

    def start(self, table, k, rng):
        return {"p": rng.uniform(0.2, 0.8, (k, len(table.columns)))}

    def log_density(self, table, parameters):
        yes, p = table.numbers(), parameters["p"].T
        return yes @ np.log(p) + (1 - yes) @ np.log(1 - p)

    def update(self, table, weights, parameters):
        return {"p": (weights.T @ table.numbers() + 20) / (weights.sum(axis=0)[:, None] + 40)}

    def n_parameters(self, table, k):
        return k * len(table.columns)


@dataclass(frozen=True)
class Declared(Smoothed):
    def log_prior(self, table, parameters):
        return 20 * float(np.log(parameters["p"] * (1 - parameters["p"])).sum())


@pytest.mark.parametrize("model", [Smoothed(), Declared()], ids=["undeclared", "declared"])
def test_a_plugin_that_smooths_runs_to_its_fixed_point(model):
    table = table_of(panel().filter(regex="^c"))
    # From the unsmoothed maximum, every step lowers the likelihood.
    plain = fitted(table, Categorical())
    start = Solution(plain.solution.structure, {"p": plain.parameters["probabilities"][:, 1::2]})
    fit = fitted(table, model, starts=4)
    search = Search(fit.latent, fit.units.weights, np.random.default_rng(0))
    search.race(fit.latent.layout.pack(start)[None], 1e-9)
    assert search.best.converged
    for each in (fit, fit.at(*search.solution())):
        assert_allclose(model.update(table, each.posteriors, {})["p"], each.parameters["p"], 1e-4)


def test_a_class_of_one_leaves_no_parameters_in_the_store(cli):
    frame = planted("xx", n=100)
    frame.loc[0] = 987.654321, -123.456789
    frame.to_csv("far.csv", index=False)
    words = ["far.csv", "--k", 3, "--set", "variances=equal", "--errors", "analytic"]
    cli("classes", *words, "--bootstrap", 3, "--export", "fitted.csv")
    run = partita.Store().run(1)
    assert run.metrics["smallest_share"] == pytest.approx(0.01)
    assert not any(name.startswith("parameter.") for name in run.outcome.artifacts)
    assert "987.6" not in repr(run.outcome.artifacts) + cli("show", 1, "--json").stdout
    assert "987.6" not in "".join(sqlite3.connect("partita.db").iterdump())
    cli("predict", 1, "far.csv", "--export", "predicted.csv")
    pd.testing.assert_frame_equal(pd.read_csv("predicted.csv"), pd.read_csv("fitted.csv"))
    frame[:50].to_csv("far.csv", index=False)
    assert "too small to be anonymous" in cli("predict", 1, "far.csv", status=2).stderr


def test_cross_validation_holds_out_whole_groups():
    """With one class it is each group's log-likelihood under the other groups' frequencies."""
    frame = panel().assign(site=lambda f: f["visitor"] % 10)
    options = {"columns": "c*", "k": 1, "index": "cv_loglik", "group": "site", **QUIET}
    items, expected = frame.filter(regex="^c"), 0
    for site in range(10):
        held = frame["site"] == site
        expected += stats.bernoulli.logpmf(items[held], items[~held].mean()).sum()
    found = partita.select_classes(frame, **options)[1].metrics["cv_loglik"]
    assert found == pytest.approx(expected)


def test_outcomes_beside_one_step_covariates_stay_unbiased():
    """The outcome depends on the covariate within the classes, which assignment must not use."""
    rng = np.random.default_rng(0)
    age = rng.normal(size=20_000)
    classes = rng.random(20_000) < 1 / (1 + np.exp(-1.5 * age - 0.5))
    frame = {f"c{j}": (rng.random(20_000) < 0.25 + 0.5 * classes).astype(int) for j in range(5)}
    frame = pd.DataFrame(frame).assign(age=age, mark=2 * age + rng.normal(size=20_000))
    options = {"covariates": "age", "covariate_method": "one-step", "outcomes": "mark"}
    fit = partita.select_classes(frame, k=2, starts=4, **options, **QUIET)[2]
    truth = [frame["mark"][classes].mean(), frame["mark"][~classes].mean()]
    assert_allclose(fit.outcomes["estimate"], truth, atol=0.05)


def test_withheld_parameters_come_back_from_the_seed():
    table = table_of(pd.concat([planted("xx", n=60), pd.DataFrame({"x0": [99.0], "x1": [99.0]})]))
    spec = ClassSpec(model=Mixed(variances="equal"), k=3)
    fit, outcome = spec.fit(table)
    assert_allclose(spec.restored(table, outcome).parameters["means"], fit.parameters["means"])
