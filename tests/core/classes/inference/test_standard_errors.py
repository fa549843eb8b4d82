"""Standard errors against their definitions, computed the slow way."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats
from statsmodels.tools.numdiff import approx_hess

from partita.core.classes.estimation.search import Search
from partita.core.classes.estimation.stored import restore_fit
from partita.core.classes.inference import likelihood
from partita.core.classes.inference.bootstrap import aligned
from partita.core.classes.inference.estimates import Estimates
from partita.core.classes.inference.spec import InferenceSpec
from partita.core.experiment.spec import restore_spec
from partita.plugins.mixtures.independent import Independent
from tests import inferring
from tests.inferring import ITEMS, fitted, sample

KINDS = {"visits": "count"}


def mixed_sample(n=300):
    rng = np.random.default_rng(1)
    age = rng.normal(size=n)
    second = rng.random(n) < special.expit(age - 1)
    frame = pd.DataFrame(
        {
            "yes": rng.random(n) < np.where(second, 0.8, 0.3),
            "height": rng.normal(170 + 15 * second, 6),
            "visits": rng.poisson(1 + 4 * second),
        }
    ).astype(float)
    return frame.mask(rng.random(frame.shape) < 0.08).assign(age=age).dropna(thresh=2)


@pytest.mark.parametrize("variances", ["free", "equal"])
def test_analytic_errors_invert_the_hessian(variances):
    frame = mixed_sample()
    options = {"covariates": "age", "covariate_method": "one-step", "set": {"variances": variances}}
    fit = fitted(frame, columns=None, type=KINDS, k=2, errors="analytic", **options)
    parameters = fit.standard_errors.iloc[4:12]
    rows = pd.concat([fit.odds_ratios.rename(columns={"coefficient": "estimate"}), parameters])
    rows = rows if variances == "free" else rows.iloc[[0, 1, 2, 3, 4, 5, 6, 8, 9]]
    yes, height, visits, age = (frame[[name]].to_numpy() for name in frame)

    def loglik(p):
        second = special.expit(p[0] + p[1] * age)
        densities = [
            stats.bernoulli.logpmf(yes, p[2:4]),
            stats.norm.logpdf(height, p[4:6], np.sqrt(p[6:-2])),
            stats.poisson.logpmf(visits, p[-2:]),
        ]
        joint = np.nansum(densities, axis=0) + np.log(np.hstack([1 - second, second]))
        return special.logsumexp(joint, axis=1).sum()

    point = rows["estimate"].to_numpy()
    assert loglik(point) == pytest.approx(fit.metrics["loglik"], abs=1e-6)
    expected = np.sqrt(np.linalg.inv(-approx_hess(point, loglik)).diagonal())
    assert_allclose(rows["se"], expected, rtol=1e-3)


@pytest.mark.parametrize("variances", ["free", "equal"])
def test_differences_agree_with_exact_derivatives(variances, monkeypatch):
    frame = mixed_sample().assign(age=lambda f: pd.cut(f["age"], 3, labels=False))
    options = {"columns": None, "type": KINDS, "k": 2, "set": {"variances": variances}}
    exact = fitted(frame, errors="robust", **options).standard_errors
    monkeypatch.setattr(Independent, "derivatives", lambda *_: None)
    rough = fitted(frame, errors="robust", **options).standard_errors
    ordered = [each.sort_values("estimate")["se"] for each in (rough, exact)]
    assert_allclose(*ordered, rtol=1e-3)


@pytest.mark.parametrize("method", ["ml", "one-step"])
def test_a_model_from_outside_gets_the_same_results(method):
    frame = sample(400).assign(q5=lambda f: np.where(f["q0"] + f["q1"] + f["q2"] < 6, 1, f["q5"]))
    options = {"k": 2, "covariates": "age", "covariate_method": method, "errors": "analytic"}
    options |= {"starts": 4, "tol": 1e-10}
    own = fitted(frame, **options)
    outside = fitted(frame, model="coins", plugin=inferring.__file__, **options)
    assert_allclose(outside.odds_ratios, own.odds_ratios, rtol=2e-3, atol=1e-5)
    expected = own.standard_errors.xs("2", level="answer")["se"]
    assert expected.isna().any(), "some probabilities are on the boundary"
    assert_allclose(outside.standard_errors.xs("heads", level="answer")["se"], expected, rtol=2e-3)


def test_full_covariances_get_the_errors_of_normal_theory():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        rng.multivariate_normal([0, 5], [[1, 6], [6, 100]], 200), columns=["a", "b"]
    )
    found = fitted(frame, columns=None, k=1, set={"covariance": "full"}, errors="analytic")
    errors, spread = found.standard_errors["se"].droplevel("class"), frame.cov(ddof=0)
    assert errors["b", "mean"] == pytest.approx(np.sqrt(spread.b.b / 200), rel=1e-4)
    expected = np.sqrt((spread.a.a * spread.b.b + spread.a.b**2) / 200)
    assert errors["a × b", "covariance"] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("method", ["ml", "bch", "one-step"])
def test_robust_errors_are_the_jackknife_of_the_whole_analysis(method):
    """Each school's weights are nudged, and every step is done again."""
    options = {"covariates": "age,region", "covariate_method": method, "errors": "analytic"}
    options |= {"outcomes": "score,plan", "outcome_method": method.replace("one-step", "bch")}
    frame = sample().assign(score=lambda f: f["score"].mask(f.index % 9 == 0))
    found = fitted(frame, survey_weight="weight", group="school", tol=1e-12, **options)
    table, spec = found.data, restore_spec(found.run.follow_ups[-1].spec, found.registry)
    assert isinstance(spec, InferenceSpec)
    fit = restore_fit(found.run, table, found.registry)

    def estimates(weights):
        search = Search(fit.latent, fit.by_pattern(weights), np.random.default_rng(0))
        search.race(fit.latent.layout.pack(fit.solution)[None], 1e-13)
        again = fit.at(*search.solution())
        vars(again)["answer_labels"] = fit.answer_labels  # the rule of assignment stays
        values = np.concatenate([each.values for _, each in spec._analyses(again, weights)])
        return values[fit.latent.layout.family.start :]  # the structure's are reported further on

    nudges = [0.01 * table.weights * (frame["school"] == school) for school in range(12)]
    slopes = [(estimates(table.weights + n) - estimates(table.weights - n)) / 0.02 for n in nudges]
    expected = np.sqrt(12 / 11 * np.square(slopes).sum(axis=0))
    errors = np.concatenate([each["se"] for each in found.findings.values() if "se" in each])
    assert_allclose(np.sort(errors), np.sort(expected), rtol=3e-3)


@pytest.mark.parametrize("group", [None, "school"])
def test_uncorrected_odds_are_an_ordinary_logit(group):
    from statsmodels.api import Logit

    frame = sample()
    fit = fitted(frame, k=2, covariates="age,region", covariate_method="uncorrected", group=group)
    design = pd.get_dummies(frame[["age", "region"]], drop_first=True, dtype=float)
    units = frame.index if group is None else frame[group]
    expected = Logit(fit.labels.to_numpy() - 1, np.column_stack([np.ones(600), design])).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": units, "use_correction": False}
    )
    draws = units.nunique()
    assert_allclose(fit.odds_ratios["coefficient"], expected.params, atol=1e-6)
    assert_allclose(fit.odds_ratios["se"], expected.bse * np.sqrt(draws / (draws - 1)), rtol=1e-5)
    reach = fit.odds_ratios["se"] * (stats.t(11) if group else stats.norm).ppf(0.975)
    assert_allclose(fit.odds_ratios["high"], np.exp(expected.params + reach), rtol=1e-5)
    wald = expected.wald_test(np.eye(4)[2:], scalar=True).statistic * (draws - 1) / draws
    p = stats.f(2, 10).sf(wald * 10 / 22) if group else stats.chi2(2).sf(wald)
    assert fit.findings["covariate_tests"]["p"][1] == pytest.approx(p, rel=1e-4)


def test_frequencies_count_as_rows_and_the_scale_of_survey_weights_does_not():
    frame = sample(300).assign(times=lambda f: f.index % 3 + 1)
    options = {"k": 2, "covariates": "age", "outcomes": "plan", "errors": "robust", "tol": 1e-11}
    pairs = [
        (
            fitted(frame, weight="times", **options),
            fitted(frame.loc[frame.index.repeat(frame["times"])].reset_index(drop=True), **options),
        ),
        (
            fitted(frame.assign(weight=1000.0), survey_weight="weight", **options),
            fitted(frame, **options),
        ),
    ]
    for one, other in pairs:
        for key in ("standard_errors", "odds_ratios", "outcomes", "outcome_tests"):
            pd.testing.assert_frame_equal(one.findings[key], other.findings[key], atol=1e-4)


@pytest.mark.parametrize("method", ["bch", "one-step"])
def test_the_bootstrap_agrees_with_the_sandwich(method):
    """The two classes are of nearly equal size, so resamples often swap their numbers."""
    frame = sample(900, seed=3)
    rng = np.random.default_rng(0)
    second = (frame["age"] + rng.logistic(0, 10, 900)).rank() > 450
    frame[ITEMS] = rng.random((900, 6)) < np.where(second, 0.8, 0.25)[:, None]
    options = {"k": 2, "covariates": "age", "covariate_method": method}
    sandwich = fitted(frame, errors="robust", **options)
    resampled = fitted(frame, errors="bootstrap", error_resamples=150, **options)
    assert abs(sandwich.classes["share"][1] - 0.5) < 0.03
    for key in ("standard_errors", "odds_ratios"):
        assert_allclose(resampled.findings[key]["se"], sandwich.findings[key]["se"], rtol=0.2)


def test_copies_of_each_respondent_in_one_group_add_no_precision():
    frame = sample(150).assign(school=range(150))
    copies = pd.concat([frame] * 6, ignore_index=True)
    once = fitted(frame, k=2, errors="robust", bootstrap=60)
    grouped = fitted(copies, k=2, group="school", bootstrap=60)
    assert_allclose(grouped.standard_errors["se"], once.standard_errors["se"], rtol=2e-3)
    ungrouped = fitted(copies, k=2, bootstrap=60)
    lost = [1 - each.metrics["stability_ari"] for each in (once, grouped, ungrouped)]
    assert lost[1] == pytest.approx(lost[0], rel=0.4)
    assert lost[2] < 0.7 * lost[1]


def test_alignment_undoes_a_permutation():
    found = fitted(sample(), covariates="age", covariate_method="one-step")
    fit = restore_fit(found.run, found.data, found.registry)
    assert_allclose(aligned(fit.reordered(np.array([1, 2, 0])), fit).posteriors, fit.posteriors)


def test_a_probability_of_known_members_has_wilsons_interval():
    row = Estimates(np.array([0.1]), np.array([0.1 * 0.9 / 40])).row(0, "probability", 40)
    expected = stats.binomtest(4, 40).proportion_ci(method="wilson")
    assert (row["low"], row["high"]) == pytest.approx(expected)


def test_a_model_beyond_the_limit_says_so(monkeypatch):
    monkeypatch.setattr(likelihood, "MOST_PARAMETERS", 10)
    fit = fitted(sample(), errors="analytic", covariates="age")
    assert fit.standard_errors["se"].isna().all()
    assert fit.odds_ratios["se"].notna().all()
    assert "as known, because the model has over 10" in fit.odds_ratios.attrs["notes"][-1]
