"""Several groups: the likelihoods against their definitions, and the tests between them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit, softmax
from scipy.stats import chi2

import partita
from tests.grouped import ITEMS, grouped

QUICK = {"columns": ITEMS, "k": 2, "bootstrap": 0, "jobs": 1}


def analysed(frame, **options):
    study = partita.select_classes(frame, **QUICK | {"by": "g"} | options)
    assert not study.experiment.failures
    return study


def with_gaps(frame):
    holes = np.random.default_rng(1).random((len(frame), len(ITEMS))) < 0.1
    return frame.assign(**frame[ITEMS].mask(holes))


def highest_sum(frame, free, slope=False, weights=1):
    """The likelihood of two classes as a direct sum, maximised without EM; and its parameters."""
    x, g, z = frame[ITEMS].to_numpy(float), (frame["g"] == "g1").to_numpy(), frame["z"].to_numpy()
    places = [ITEMS.index(name) for name in free]

    def loglik(theta):
        logits = np.tile(theta[:12].reshape(2, 6), (len(x), 1, 1))
        logits[np.ix_(g, [0, 1], places)] += theta[15:].reshape(2, -1)
        prior = np.where(g, theta[12], theta[13]) + slope * theta[14] * z
        p = np.where(x[:, None] == 1, expit(logits), np.where(x[:, None] == 0, expit(-logits), 1))
        joint = softmax(np.column_stack([prior, 0 * prior]), axis=1) * p.prod(axis=2)
        return (weights * np.log(joint.sum(axis=1))).sum()

    start = np.concatenate([np.repeat([1.5, -1.5], 6), np.zeros(3 + 2 * len(free))])
    return -minimize(lambda theta: -loglik(theta), start).fun, len(start) - (not slope)


@pytest.mark.parametrize("slope", [False, True])
@pytest.mark.parametrize(
    ("options", "free"),
    [
        ({"invariance": "full"}, []),
        ({"free": "q3,q0"}, ["q0", "q3"]),
        ({"invariance": "none"}, ITEMS),
    ],
)
def test_the_likelihood_is_the_highest_direct_sum(options, free, slope):
    frame = with_gaps(grouped(each=150, shift=-1)).assign(w=np.tile([0.5, 1, 1.5], 100))
    covariates = {"covariates": "z", "covariate_method": "one-step"} if slope else {}
    (fit,) = analysed(frame, survey_weight="w", **options, **covariates).experiment.runs
    loglik, parameters = highest_sum(frame, free, slope, frame["w"].to_numpy())
    assert fit.metrics["loglik"] == pytest.approx(loglik, abs=2e-3)
    assert fit.metrics["n_params"] == parameters


def test_the_ladder_is_the_three_models_and_their_differences():
    frame = grouped()
    study = analysed(frame)
    assert [run.params["invariance"] for run in study.experiment.runs] == ["full", "none"]
    pooled = partita.select_classes(frame, **QUICK)[2].metrics["loglik"]
    alone = sum(
        partita.select_classes(own, **QUICK)[2].metrics["loglik"] for _, own in frame.groupby("g")
    )
    ladder = study.recommended.findings["invariance"]
    assert_allclose(ladder["loglik"], [pooled, highest_sum(frame, [])[0], alone], atol=2e-3)
    assert_allclose(ladder["statistic"][1:], 2 * np.diff(ladder["loglik"]))
    assert list(ladder["df"][1:]) == [1, 12]
    assert ladder["p"][1] == pytest.approx(chi2.sf(ladder["statistic"][1], 1))
    assert "The classes mean the same in each group of g" in " ".join(study.reasons)


def test_a_planted_item_is_named_and_freeing_it_settles_the_rest():
    frame = grouped(seed=1, each=500, groups=3, shift=-1.5)
    study = analysed(frame)
    items = study.recommended.findings["item_invariance"]
    assert list(items["item"][items["differs"]]) == ["q0"]
    assert "q0 differs" in " ".join(study.reasons)
    freed = analysed(frame, free="q0")
    assert "Apart from q0, the classes mean the same" in " ".join(freed.reasons)
    profiles = freed.recommended.findings["group_profiles"].query("answer == '1'")
    highest = profiles.groupby("group")["estimate"].max()
    assert_allclose(highest, expit([1.6, 0.1, 1.6]), atol=0.06)


def test_further_classes_do_not_pass_for_an_item_that_differs():
    study = analysed(grouped(each=1500, shift=-3.5), k=None)
    best = min(study.experiment.runs, key=lambda run: run.metrics["bic"])
    assert best.params["k"] > 2 or best.params["invariance"] == "none"
    assert study.recommended.k == 2
    assert "q0 differs" in " ".join(study.reasons)


def test_free_classes_are_matched_by_their_answers_and_not_by_size():
    study = analysed(grouped(each=400, groups=3, k=3), k=3, invariance="none", bootstrap=8)
    fit = study.recommended
    yes = fit.findings["group_profiles"].query("answer == '1'")
    assert yes.groupby(["item", "class"])["estimate"].agg(np.ptp).max() < 0.35
    shares = fit.findings["group_shares"].pivot(index="group", columns="class", values="estimate")
    assert shares.idxmax(axis=1).nunique() > 1
    assert fit.metrics["stability_ari"] > 0.75


def test_errors_of_sure_classes_are_binomial():
    frame = grouped(each=200)
    frame[ITEMS] = np.tile(frame[["q0"]], 6)
    shares = analysed(frame, invariance="full").recommended.findings["group_shares"]
    binomial = np.sqrt(shares["estimate"] * (1 - shares["estimate"]) / 200)
    assert_allclose(shares["se"], binomial, rtol=1e-3)


def test_copies_within_clusters_add_no_evidence():
    frame = grouped(shift=-0.5).rename_axis("home").reset_index()
    once = analysed(frame).recommended.findings["invariance"]
    copied = analysed(frame.loc[frame.index.repeat(4)], group="home").recommended.findings
    assert_allclose(copied["invariance"]["statistic"][1:], 4 * once["statistic"][1:], rtol=1e-3)
    assert_allclose(copied["invariance"]["design_effect"][1:], 4, rtol=0.01)
    assert copied["invariance"]["p"][1] == pytest.approx(once["p"][1], rel=0.1)
    assert copied["invariance"]["p"][2] == pytest.approx(once["p"][2], abs=0.15)


def test_three_step_odds_ratios_get_an_intercept_for_each_group():
    fit = analysed(grouped(each=1500), covariates="z").recommended
    odds = fit.findings["odds_ratios"].set_index("term")["coefficient"].abs()
    assert_allclose(odds[["z", "g: g1"]], [0.6, np.log(0.6 / 0.4 * 0.65 / 0.35)], atol=0.15)


def test_groups_may_be_codes_and_new_rows_may_lack_one():
    frame = grouped(shift=-2).assign(g=lambda f: f["g"].map({"g0": 2.5, "g1": 2019}))
    fit = analysed(frame, free="q0").recommended
    assert list(fit.findings["group_shares"]["group"].unique()) == ["2.5", "2019"]
    assert_allclose(partita.predict(fit.id, frame).filter(like="probability"), fit.posteriors)
    unknown = frame.head(2).assign(g=np.nan, q0=[0, 1], **dict.fromkeys(ITEMS[1:], 1))
    first, second = partita.predict(fit.id, unknown)["probability_1"]
    assert first == second


def test_an_item_that_a_group_was_not_asked_stays_equal():
    frame = grouped()
    frame["q5"] = frame["q5"].where(frame["g"] == "g0")
    runs = analysed(frame).experiment.runs
    assert [run.metrics["n_params"] for run in runs] == [14, 24]
    with pytest.raises(partita.InputError, match="nobody answered 'q5'"):
        analysed(frame, free="q5")


def test_a_class_with_hardly_anybody_in_a_group_is_withheld():
    frame = grouped(each=100)
    frame.loc[frame["g"] == "g1", ITEMS] = 0
    frame.loc[199, ITEMS] = 1
    fit = analysed(frame, free="q0", errors="analytic").recommended
    profiles = fit.findings["group_profiles"]
    assert list(profiles[profiles["estimate"].isna()]["group"].unique()) == ["g1"]
    assert not any(name.startswith("parameter.") for name in fit.run.own.artifacts)


@pytest.mark.parametrize(
    "options", [{}, {"free": "x0"}, {"free": "x0,x1,x2", "columns": "x*,q1"}, {"direct": "x1~z"}]
)
def test_covariance_structures_are_compared_within_groups_too(options):
    frame, rng = grouped(each=200), np.random.default_rng(0)
    measures = 3 * frame[["q1"]].to_numpy() + rng.normal(size=(400, 3))
    measures[:, 0] += frame["g"] == "g1"
    frame[["x0", "x1", "x2"]] = measures
    if "direct" in options:
        options = options | {
            "covariates": "z",
            "covariate_method": "one-step",
            "invariance": "full",
        }
    study = analysed(frame, **{"columns": "x*"} | options)
    assert study.recommended.run.own.artifacts["form"]["parameters"]["covariance"] == "diagonal"
    assert ("x0 differs" in " ".join(study.reasons)) == (not options)


def test_the_estimator_fits_and_predicts_by_group():
    frame = grouped(shift=-1).drop(columns="z")
    model = partita.LatentClasses(2, by="g", free="q0").fit(frame)
    assert model.loglik_ == pytest.approx(highest_sum(frame.assign(z=0), ["q0"])[0], abs=2e-3)
    assert model.score_samples(frame).sum() == pytest.approx(model.loglik_)
    assert set(model.findings_["group_shares"]["class"]) == {0, 1}


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f.assign(g=["few"] * 3 + list(f["g"][3:])), {}, r"'few' \(3 respondents\)"),
        (lambda f: f.assign(g="all"), {}, "no groups to compare"),
        (None, {"by": "z"}, "'z' has 600 categories"),
        (None, {"by": "gg"}, "gg"),
        (None, {"by": None, "free": "q0"}, "--free needs --by"),
        (None, {"by": None, "invariance": "none"}, "--invariance needs --by"),
        (None, {"by": None, "structure": "groups"}, "needs --by"),
        (None, {"structure": "shares"}, "has no groups"),
        (None, {"free": "q9"}, "q9"),
        (None, {"free": ITEMS}, "--invariance none"),
        (None, {"free": "q0", "invariance": "none"}, "Leave one of them out"),
        (None, {"free": "q0", "covariates": "z"}, "one-step"),
        (None, {"free": "q0", "select_variables": True}, "Select first"),
        (
            None,
            {"free": "q0", "model": "gaussian", "set": {"covariance": "full"}},
            "freed together",
        ),
        (None, {"covariates": "g"}, "in both --by and --covariates"),
        (lambda f: f.assign(h=f["g"]), {"covariates": "h"}, "'h' follows from 'g'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, options, message):
    frame = grouped()
    with pytest.raises(partita.InputError, match=message):
        analysed(change(frame) if change else frame, **options)
