import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import partita
from partita.core.classes.estimation import em
from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.estimation.step import em_step
from partita.core.classes.model.latent import LatentModel
from partita.core.classes.model.layout import Solution
from partita.core.classes.model.shares import Shares
from partita.plugins.mixtures.categorical import Categorical
from tests.classing import answers, by_item, plain_step, reference_frame, table_of

MODEL = Categorical()


def fitted(table, k, **how):
    return ClassSpec(model=MODEL, k=k, **how).compute(table, [])


def kernel_step(model, weights, starts):
    """The log-likelihood of each start and the point after it, from one pass of the kernel."""
    seen = {}

    def begin():
        run = step.begin()

        def once(state, passes):
            run(state, 1)
            seen.setdefault("step", (state.objective.copy(), state.following.copy()))

        return once

    step = em_step(model, weights)
    em.run_em(em.EMStep(begin, step.positive, step.unit), starts, np.inf)
    return seen["step"]


@given(answers(), st.integers(1, 7))
def test_the_kernels_step_is_the_textbook_one(case, k):
    codes, weights = case
    table, rng = table_of(codes), np.random.default_rng(k)
    weights[-1] = 0  # as in a resample
    drawn = [(rng.dirichlet(np.full(k, 5)), MODEL.start(table, k, rng)) for _ in range(8)]
    model = LatentModel(MODEL, Shares(), table, k)
    starts = [model.layout.pack(Solution({"shares": shares}, own)) for shares, own in drawn]
    loglik, following = kernel_step(model, weights, np.array(starts))
    following = following.reshape(-1, k, 8)
    for lane, (shares, parameters) in enumerate(drawn):
        items = by_item(table, parameters["probabilities"])
        expected, next_shares, next_items = plain_step(codes, weights, shares, items)
        assert_allclose(loglik[lane], expected, rtol=1e-11)
        assert_allclose(following[0, :, lane], next_shares, atol=2e-11)
        assert_allclose(following[1:, :, lane].T, np.hstack(next_items), atol=1e-9)


@given(answers(items=(3, 8)), st.integers(2, 4))
def test_a_fit_is_a_fixed_point_of_em(case, k):
    codes, weights = case
    table = table_of(codes, weights)
    k = min(k, len(np.unique(codes, axis=0)))
    fit, outcome = ClassSpec(model=MODEL, k=k, starts=8, tol=1e-9).fit(table)
    shares, items = fit.shares, by_item(table, fit.parameters["probabilities"])
    loglik, *following = plain_step(codes, weights, shares, items)
    assert_allclose(outcome.metrics["loglik"], loglik, rtol=1e-10, atol=1e-6)
    assert (np.diff(shares) <= 0).all()
    with np.errstate(divide="ignore"):
        assert plain_step(codes, weights, *following)[0] - loglik < 1e-5


@given(answers(items=(3, 6)), st.randoms(use_true_random=False))
def test_weights_are_repeated_rows_in_any_order(case, random):
    codes, weights = case
    weights = weights % 4 + 1
    repeated = codes.repeat(weights.astype(int), axis=0).tolist()
    random.shuffle(repeated)
    weighted, plain = fitted(table_of(codes, weights), 2), fitted(table_of(repeated), 2)
    assert weighted.metrics == plain.metrics


def test_two_thousand_items_do_not_underflow():
    data, truth = partita.simulate(n=60, k=3, items=2000, separation=0.5, missing=0.05)
    codes = (data.fillna(0) - 1).to_numpy(int)
    table = table_of(codes)
    outcome = fitted(table, 3)
    items = by_item(table, outcome.artifacts["parameter.probabilities"])
    expected = plain_step(codes, table.weights, outcome.artifacts["shares"], items)[0]
    assert_allclose(outcome.metrics["loglik"], expected, rtol=1e-10)
    assert pd.crosstab(truth, outcome.artifacts["partition"]).max().sum() == 60


@pytest.mark.parametrize("number", range(14))
def test_reference_fits_are_reached_from_ten_seeds(shared, number):
    cases = json.loads((shared / "reference" / "mixtures.json").read_text())["latent_class"]
    case = cases[number]
    assert len(cases) == 14
    study = partita.select_classes(
        reference_frame(shared, case), k=case["K"], seed=range(10), bootstrap=0, no_store=True
    )
    assert len(study.table) == 10
    assert (study.table.loglik > case["loglik"] - 0.01).all()
    assert (study.table.n_params == case["n_params"]).all()
    same = study.table[study.table.loglik < case["loglik"] + 0.01]
    for name in ("bic", "aic"):
        assert_allclose(same[name], case[name], atol=0.02)


@pytest.mark.parametrize("name", ["sim_a", "sim_b", "sim_c", "sim_d", "sim_e", "sim_f"])
def test_the_papers_simulations(shared, name):
    paper = json.loads((shared / "reference" / "lcca_paper.json").read_text())["datasets"][name]
    options = {"columns": "X1..X6", "k": [row["K"] for row in paper["by_K"]], "no_store": True}
    study = partita.select_classes(shared / "data" / paper["file"], **options)
    ours = study.table.set_index("k")
    for row in paper["by_K"]:
        mine = ours.loc[row["K"]]
        assert mine.n_params == row["n_params"]
        assert mine.loglik > row["loglik"] - 0.01
        # sim_d has a higher maximum at k = 7 than the one on record.
        if row["confirmed"] and (name, row["K"]) != ("sim_d", 7):
            assert_allclose([mine.loglik, mine.bic], [row["loglik"], row["bic"]], atol=0.01)
            assert_allclose(mine.icl_exact, row["icl"], atol=0.01)
            assert_allclose(mine.asw, row["asw"] or np.nan, atol=1e-4)
    chosen = {"bic": ours.bic.idxmin(), "icl": ours.icl_exact.idxmax(), "asw": ours.asw.idxmax()}
    assert chosen == paper["chosen_K"]
    if clear := {"sim_a": 1, "sim_c": 4, "sim_f": 6}.get(name):
        assert study.recommended.k == clear
    assert ("criteria disagree" in " ".join(study.reasons)) == (not clear)
    assert study.evidence == ("none" if name == "sim_a" else "classes")
