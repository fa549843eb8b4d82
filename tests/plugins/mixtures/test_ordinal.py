"""Ordinal items against the definitions of their links."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, special, stats

import partita
from partita.core.classes.estimation.em import run_em
from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.estimation.step import em_step
from partita.core.reading import table_as_given
from partita.plugins.mixtures.categorical import Categorical
from partita.plugins.mixtures.ordinal import Ordinal
from tests.mixing import fitted

LINKS = ["adjacent", "cumulative"]
SIZES = {"a": 3, "b": 4, "c": 5, "d": 2}


def probabilities(link, locations, thresholds):
    logits = np.subtract.outer(locations, thresholds)
    if link == "adjacent":
        return special.softmax(np.pad(logits.cumsum(axis=1), [(0, 0), (1, 0)]), axis=1)
    return -np.diff(special.expit(logits), prepend=1, append=0)


def ratings(link, n=400):
    """With gaps, and a measurement beside them."""
    rng = np.random.default_rng(1)
    classes, frame = (rng.random(n) < 0.4).astype(int), {}
    for name, size in SIZES.items():
        bounds = probabilities(link, [-0.8, 0.8], np.linspace(-1, 1, size + 1)[1:-1]).cumsum(axis=1)
        answers = (rng.random((n, 1)) > bounds[classes]).sum(axis=1)
        frame[name] = np.where(rng.random(n) < 0.15, np.nan, answers)
    return pd.DataFrame(frame | {"x": rng.normal(2.0 * classes)})


def unpacked(link, free):
    """A logit, two means and two log spreads; for each item, a location and the thresholds."""
    parts = np.split(free[5:], np.cumsum(list(SIZES.values()))[:-1])
    return [probabilities(link, [0, part[0]], part[1:]) for part in parts]


def loglik(link, free, frame, weights):
    terms = special.softmax([0, free[0]])
    terms = terms * stats.norm.pdf(frame[["x"]], free[1:3], np.exp(free[3:5]))
    for name, table in zip(SIZES, unpacked(link, free), strict=True):
        terms[frame[name].notna()] *= table.T[frame[name].dropna().astype(int)]
    return weights @ np.log(terms.sum(axis=1))


@pytest.mark.parametrize("link", LINKS)
def test_the_fit_and_its_errors_are_those_of_the_defined_likelihood(link):
    frame, weights = ratings(link), np.random.default_rng(0).integers(1, 4, 400)
    model = partita.LatentClasses(2, model="ordinal", set={"link": link}, errors="analytic")
    model.set_params(tol=1e-12).fit(frame, sample_weight=weights)
    start = [[1.6, *np.linspace(0, 1.6, size + 1)[1:-1]] for size in SIZES.values()]
    start = np.concatenate([[-0.4, 0, 2, 0, 0], *start])

    def loss(free):
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(-loglik(link, free, frame, weights), nan=1e9)

    best = optimize.minimize(loss, start, jac="3-point").x
    assert model.loglik_ == pytest.approx(-loss(best), abs=1e-6)
    assert model.n_params_ == len(best)

    def shown(free):
        return np.hstack(unpacked(link, free)).T.ravel()

    steps = 1e-3 * np.eye(len(best))
    hessian = [
        [sum(i * j * loss(best + i * a + j * b) for i in (1, -1) for j in (1, -1)) for a in steps]
        for b in steps
    ]
    slopes = np.array([shown(best + step) - shown(best - step) for step in steps])
    errors = np.sqrt(np.diag(slopes.T @ np.linalg.solve(hessian, slopes)))
    found = model.findings_["standard_errors"]
    found = found[found["answer"].str.isdigit()]
    assert_allclose(found["estimate"], shown(best), atol=1e-5)
    assert_allclose(found["se"], errors, rtol=1e-3)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.sampled_from(LINKS), st.integers(3, 11), st.integers(1, 4), st.integers(0, 10**6))
def test_no_step_falls_and_all_converge_on_sparse_resamples(link, size, k, seed):
    rng = np.random.default_rng(seed)
    shares = rng.dirichlet(np.full(size, 0.3), (3, 4)).cumsum(axis=2)
    frame = pd.DataFrame((rng.random((60, 4, 1)) > shares[rng.integers(3, size=60)]).sum(axis=2))
    table = table_as_given(frame, None, "ordinal")
    model = ClassSpec(model=Ordinal(link=link), k=k).latent(table)
    step = em_step(model, rng.choice([0.0, 1, 5], model.table.rows))
    points, before = np.array([model.layout.pack(model.start(rng)) for _ in range(8)]), -np.inf
    for _ in range(30):
        ended = run_em(step, points, np.inf)
        assert (ended.steps == 2).all()
        assert (ended.objective > before - 1e-6).all()
        points, before = ended.points, ended.objective
    assert run_em(step, points, 1e-8).converged.all()


@pytest.mark.parametrize("link", LINKS)
def test_one_class_has_the_margins_and_the_update_reaches_them(link):
    table = table_as_given(ratings(link).drop(columns="x").dropna(how="all"), None, "ordinal")
    model, plain = Ordinal(link=link), fitted(table, Categorical(), 1)
    assert fitted(table, model, 1).loglik == pytest.approx(plain.loglik, abs=1e-6)
    start = model.start(table, 1, np.random.default_rng(0))
    density = model.log_density(table, model.update(table, table.weights[:, None], start))
    assert density.sum() == pytest.approx(plain.loglik, abs=1e-6)


@pytest.mark.parametrize("link", LINKS)
def test_two_ordinal_items_identify_what_two_nominal_ones_cannot(link):
    frame = ratings(link).dropna()
    two, one = (table_as_given(frame[list(names)], None, "ordinal") for names in ("bc", "c"))
    assert Ordinal(link=link).is_identified(two, 2)
    assert not Categorical().is_identified(two, 2)
    assert not Ordinal(link=link).is_identified(one, 2)


def test_words_need_an_order_or_leave_to_be_nominal():
    frame = ratings("adjacent").assign(pet=["cat", "dog", "eel", "cat"] * 100)
    options = {"model": "ordinal", "k": 2, "starts": 2, "bootstrap": 0, "no_store": True}
    options["set"] = {"covariance": "diagonal", "variances": "free"}
    with pytest.raises(partita.InputError, match=r"'pet' have no known order.*unordered=nominal"):
        partita.select_classes(frame, **options)
    ordered = partita.select_classes(frame, type={"pet": "eel<cat<dog"}, **options)[2]
    options["set"]["unordered"] = "nominal"
    nominal = partita.select_classes(frame, **options)[2]
    assert (ordered.metrics["n_params"], nominal.metrics["n_params"]) == (19 + 3, 19 + 4)


def test_reference_cases(shared):
    cases = json.loads((shared / "reference" / "models.json").read_text())["cases"]
    cases = [case for case in cases if case["kind"] == "ordinal"]
    assert cases
    for case in cases:
        options = {"columns": case["columns"]["items"], "set": {"link": case["link"]}}
        options |= {"k": case["k"], "model": "ordinal", "bootstrap": 0, "no_store": True}
        fit = partita.select_classes(shared / "data" / case["file"], **options)[case["k"]]
        assert fit.metrics["loglik"] == pytest.approx(case["loglik"], abs=1e-4)
        assert fit.metrics["n_params"] == case["n_params"]
