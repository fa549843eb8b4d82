"""Dependent sets of items against their definition, and the search for them."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special
from scipy.stats.contingency import association

import partita
from partita.core.classes.estimation.search import Search
from partita.core.classes.model.dependence import merged, named_sets
from partita.core.classes.model.free_items import FreeItems
from partita.core.classes.model.latent import LatentModel
from partita.core.classes.model.shares import Shares
from partita.core.reading import table_as_given
from partita.plugins.mixtures.categorical import Categorical
from tests.mixing import fitted

QUICK = {"k": 2, "bootstrap": 0, "no_store": True}


def answers(n=600, copied=0.5, missing=0.0, seed=0):
    """Two classes and six items. That share of people repeat their answer to a in b."""
    rng = np.random.default_rng(seed)
    chance = np.where(rng.random((n, 1)) < 0.4, 0.75, 0.25)
    frame = pd.DataFrame(rng.binomial([1, 1, 2, 1, 1, 1], chance), columns=list("abcdef"))
    frame["b"] = frame["b"].mask(rng.random(n) < copied, frame["a"])
    return frame.mask(rng.random(frame.shape) < missing).dropna(how="all")


def defined(frame, blocks):
    """The likelihood of free logits, as a sum over all the cells that agree with a row."""
    agree = []
    for block in blocks:
        cells = np.array(list(product(*(range(frame[name].nunique()) for name in block))))
        given = frame[list(block)].to_numpy()[:, None]
        agree.append(((given == cells) | np.isnan(given)).all(axis=2))
    ends = np.cumsum([1, *(2 * each.shape[1] - 2 for each in agree)])

    def tables(free):
        logits = (each.reshape(2, -1) for each in np.split(free, ends[:-1])[1:])
        return [special.softmax(np.c_[[0, 0], each], axis=1) for each in logits]

    def by_row(free):
        factors = [each @ table.T for each, table in zip(agree, tables(free), strict=True)]
        return np.log(np.prod(factors, axis=0) @ special.softmax([0, free[0]]))

    return by_row, tables, ends[-1]


@pytest.mark.parametrize("blocks", ["c d e f ab", "f abc de"])
def test_a_fit_with_gaps_and_weights_is_the_maximum_of_the_defined_likelihood(blocks):
    frame, blocks = answers(missing=0.2), blocks.split()
    weights = np.random.default_rng(1).integers(1, 4, len(frame))
    model = Categorical(dependent=[list(block) for block in blocks if block[1:]])
    fit = fitted(table_as_given(frame, weights), model, tol=1e-12)
    by_row, tables, size = defined(frame, blocks)
    ends = np.cumsum([table.shape[1] for table in tables(np.zeros(size))])
    logs = [np.log([fit.shares]), *np.hsplit(np.log(fit.parameters["probabilities"]), ends[:-1])]
    found = np.concatenate([(each[:, 1:] - each[:, :1]).ravel() for each in logs])
    assert_allclose(fit.unit_loglik[fit.patterns.of_row], by_row(found), atol=1e-8)
    assert fit.n_params == size
    for start in found, np.random.default_rng(0).normal(size=size):
        assert -optimize.minimize(lambda at: -weights @ by_row(at), start).fun < fit.loglik + 1e-6


def test_profiles_associations_and_their_errors_follow_from_the_joint_table():
    frame = answers(missing=0.2)
    fit = partita.select_classes(frame, dependent="a+b", errors="analytic", tol=1e-12, **QUICK)[2]
    by_row, tables, size = defined(frame, ["ab", *"cdef"])

    def loss(free):
        return -by_row(free).sum()

    best = optimize.minimize(loss, np.random.default_rng(0).normal(size=size) / 2).x
    order = [0, 1] if best[0] < 0 else [1, 0]

    def shown(free):
        no, b, a, both = tables(free)[0][order].T
        return np.concatenate([a + both, b + both, no * both / (a * b)])

    steps = 1e-3 * np.eye(size)
    hessian = [
        [sum(i * j * loss(best + i * a + j * b) for i in (1, -1) for j in (1, -1)) for a in steps]
        for b in steps
    ]
    slopes = np.array([shown(best + step) - shown(best - step) for step in steps])
    errors = np.sqrt(np.diag(slopes.T @ np.linalg.solve(hessian, slopes)))
    rows = [("a", "1"), ("b", "1"), ("a + b", "odds ratio")]
    found = pd.concat(fit.standard_errors.sort_index().loc[row] for row in rows)
    assert_allclose(found["estimate"], shown(best), rtol=1e-3)
    assert_allclose(found["se"], errors, rtol=3e-3)
    assert_allclose(fit.profiles.loc["b"].iloc[1], shown(best)[2:4], atol=1e-4)
    assert_allclose(fit.findings["associations"].iloc[1, 2:].tolist(), shown(best)[4:], rtol=1e-3)
    residuals = fit.findings["bivariate_residuals"]
    assert len(residuals) == 14
    assert ("a", "b") not in zip(residuals["first"], residuals["second"], strict=True)


def test_one_class_has_the_associations_of_the_cross_table():
    frame = answers().assign(g=lambda each: each["d"] + each["e"])
    fit = partita.select_classes(frame, dependent="c+g", **QUICK | {"k": 1})[1]
    expected = [frame["c"].corr(frame["g"]), association(pd.crosstab(frame["c"], frame["g"]))]
    assert_allclose(fit.findings["associations"]["class_1"], expected, rtol=1e-6)


def test_a_set_with_an_item_that_is_free_between_groups_is_free_as_a_whole():
    frame = answers(missing=0.1).dropna(subset="f")
    whole = table_as_given(frame)
    table = replace(whole, columns=whole.columns[:2], extras=whole.columns[-1:])
    model = Categorical(dependent="a+b")
    free = LatentModel(FreeItems(model, by="f", items=("b",)), Shares(), table, 1)
    search = Search(free, table.weights, np.random.default_rng(0))
    search.run_exactly(1, 1e-10)
    apart = [fitted(table_as_given(rows[["a", "b"]]), model, 1) for _, rows in frame.groupby("f")]
    assert search.best_loglik == pytest.approx(sum(fit.loglik for fit in apart))
    assert free.n_params == 6


def test_sets_are_values_of_a_grid_and_their_text_makes_the_same_model():
    study = partita.select_classes(answers(), set={"dependent": "a+b,e+d&a+b"}, starts=1, **QUICK)
    assert [run.params["dependent"] for run in study.experiment.runs] == ["a+b", "a+b&d+e"]


def test_auto_adds_a_planted_pair_and_the_advice_points_to_it():
    advised = partita.select_classes(answers(), check_samples=19, **QUICK)
    assert "--dependent a+b or --dependent auto" in " ".join(repr(advised).split())
    study = partita.select_classes(answers(), dependent="auto", **QUICK | {"k": None})
    assert study.recommended.run.params["dependent"] == "a+b"
    assert study.recommended.k == 2
    assert partita.LatentClasses(dependent="auto").fit(answers()).dependent_ == ["a+b"]
    assert partita.LatentClasses(dependent="auto").fit(answers(copied=0)).dependent_ == []


def test_names_may_hold_the_separators_and_overlapping_sets_merge():
    table = table_as_given(answers().set_axis(["CD4", "CD4+", "x,y", "d", "e", "f"], axis=1))
    sets = named_sets(["CD4++x,y, f + e", "d+e"], table)
    assert merged(sets, table) == (("CD4+", "x,y"), ("d", "e", "f"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dependent": "a+z"}, "a\\+z must name items.*no item 'z'"),
        ({"dependent": "a,b"}, "'a' stands alone. Join items with \\+"),
        ({"dependent": "x+y"}, "'x' is fitted as a number.*covariance=full"),
        ({"dependent": "a+x"}, "'x' is fitted as a number.*--type"),
        ({"dependent": "auto", "model": "gaussian"}, "fewer than two.*covariance=full"),
        ({"dependent": "x+y", "type": "nominal"}, "cross-table of 3,600 cells"),
    ],
)
def test_bad_sets_are_refused(options, message):
    frame = answers().assign(x=np.arange(600) % 60 / 7, y=np.arange(600) // 10 / 7)
    with pytest.raises(partita.InputError, match=message):
        partita.select_classes(frame, **QUICK | options)


def test_reference_cases(shared):
    cases = json.loads((shared / "reference" / "models.json").read_text())["cases"]
    cases = [case for case in cases if case["kind"] == "local_dependence"]
    assert cases
    for case in cases:
        names = {
            "columns": case["columns"]["items"],
            "dependent": "+".join(case["columns"]["pair"]),
        }
        fit = partita.select_classes(shared / "data" / case["file"], **names, **QUICK)[2]
        assert fit.metrics["loglik"] == pytest.approx(case["loglik"], abs=1e-4)
        assert fit.metrics["n_params"] == case["n_params"]
