from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import stats

import partita
from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.model.mixture import Mixture
from partita.core.classes.selection import likelihood_ratio
from partita.core.classes.selection.likelihood_ratio import (
    LikelihoodRatioSpec,
    check_testable,
)
from partita.plugins.mixtures.categorical import Categorical
from partita.plugins.mixtures.numeric import Mixed
from tests.mixing import fitted, planted, table_of


@dataclass(frozen=True)
class Shifted(Mixture):
    """Normal columns of variance 1."""

    name = "shifted"

    def start(self, table, k, rng):
        return {"means": table.numbers()[rng.choice(table.rows, k)]}

    def log_density(self, table, parameters):
        return -((table.numbers()[:, None] - parameters["means"]) ** 2).sum(axis=2) / 2

    def update(self, table, weights, parameters):
        return {"means": weights.T @ table.numbers() / weights.sum(axis=0)[:, None]}

    def n_parameters(self, table, k):
        return k * len(table.columns)


@dataclass(frozen=True)
class DrawnShifted(Shifted):
    def draw(self, table, parameters, classes, rng):
        return dict(zip(table.names, rng.normal(parameters["means"][classes]).T, strict=True))


def metrics_of_test(table, model, k, samples, **options):
    spec = ClassSpec(model=model, k=k, **options)
    test = LikelihoodRatioSpec(fitted=spec, blrt=samples)
    return test.compute(table, [spec.compute(table, ())]).metrics


def test_the_command_rejects_too_few_classes_and_keeps_the_true_number(cli, cli_json):
    planted("ccccx", n=300, missing=0.1).to_csv("two.csv", index=False)
    words = ["classes", "two.csv", "--k", "1-3", "--blrt", 19, "--bootstrap", 0]
    one, two, three = (run["metrics"] for run in cli_json(*words)["runs"])
    assert "blrt_p" not in one
    assert two["blrt"] == pytest.approx(2 * (two["loglik"] - one["loglik"]))
    assert (two["blrt_p"], two["blrt_samples"]) == (1 / 20, 19)
    assert three["blrt_p"] > 0.05
    assert "no better than k − 1 (p > 0.05) is 3" in cli(*words).stdout
    alone = cli_json("classes", "two.csv", "--k", 3, *words[4:], "--no-store", "--jobs", 1)
    assert three.items() <= alone["runs"][0]["metrics"].items()


def test_p_is_uniform_where_the_smaller_model_is_true():
    tables = [
        table_of(planted("", n=100, noise="cccc", missing=0.2, seed=seed)) for seed in range(40)
    ]
    ps = [
        metrics_of_test(table, Categorical(), 2, 4, starts=8, tol=1e-4)["blrt_p"]
        for table in tables
    ]
    assert stats.chisquare([ps.count(rank / 5) for rank in range(1, 6)]).pvalue > 0.01


def test_only_samples_that_could_change_a_small_p_get_the_full_search(monkeypatch):
    table, searched = table_of(planted("cccc")), []
    observed = metrics_of_test(table, Categorical(), 2, 1)["blrt"]

    def p_with(quick):
        statistics = iter(quick)

        def statistic(self, sample, null, rng, is_thorough):
            searched.append(is_thorough)
            return observed + 1 if is_thorough else next(statistics)

        monkeypatch.setattr(LikelihoodRatioSpec, "_statistic", statistic)
        return metrics_of_test(table, Categorical(), 2, len(quick))["blrt_p"]

    assert p_with([observed + 1] * 4 + [observed - 1] * 5) == 5 / 10
    assert not any(searched)
    assert p_with([observed - 1, np.nan] + [0.0] * 7) == 3 / 10


@pytest.mark.parametrize("weights", [None, np.arange(200) % 3 + 1, np.linspace(0.5, 2, 200)])
def test_samples_keep_the_gaps_and_the_weights(weights):
    fit = fitted(table_of(planted("ccxn", missing=0.3), weights), Mixed())
    sample = fit.latent.draw(
        fit.solution, likelihood_ratio.respondents(fit), np.random.default_rng(0)
    )

    def weight_by_gaps(table):
        return np.bincount(np.isnan(table.numbers()) @ [1, 2, 4, 8], table.weights)

    assert_array_equal(weight_by_gaps(sample), weight_by_gaps(fit.table))
    assert sample.rows == fit.n
    assert not np.isin(sample.column("x2").values, fit.table.column("x2").values).any()


def test_an_outside_model_takes_part_by_writing_draw():
    table = table_of(planted("x", n=100))
    assert metrics_of_test(table, DrawnShifted(), 2, 4, starts=2, tol=1e-3)["blrt_p"] == 1 / 5
    with pytest.raises(partita.InputError, match="'shifted' has no method draw"):
        check_testable(ClassSpec(model=Shifted(), k=2), table, None)


def test_an_unidentified_fit_is_not_tested():
    assert metrics_of_test(table_of(planted("cc")), Categorical(), 2, 9) == {"blrt_p": None}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"blrt": -1}, "blrt"),
        ({"blrt": 9, "select_variables": True}, "Select first"),
        ({"blrt": 9, "group": "school"}, "independent respondents"),
        ({"blrt": 9, "weight": "w"}, "at most 5,000,000 respondents"),
    ],
)
def test_what_cannot_be_tested_is_refused(options, message):
    frame = planted("cccc").assign(w=100_000, school=np.arange(200) // 10)
    with pytest.raises(partita.InputError, match=message):
        partita.select_classes(frame, k=2, no_store=True, **options)
