"""The Markov chain against a sum over all paths, and its compiled step against the plain one."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from partita import read_table, simulate
from partita.core.classes.estimation import em
from partita.core.classes.estimation.spec import ClassSpec
from partita.core.classes.estimation.step import em_step
from partita.core.classes.model.layout import Solution
from partita.core.data.panel import PERSON, TIME
from partita.core.transitions.chain import histories
from partita.core.transitions.chain.markov import Markov
from partita.plugins.mixtures.categorical import Categorical
from partita.plugins.mixtures.numeric import Mixed

WAVES, K = 4, 3
CHAINS = {
    "constant": {},
    "varying": {"transitions": "varying"},
    "free items": {"invariance": "none"},
    "covariates": {"covariates": ("x",), "transition_covariates": ("x",)},
    "covariates by wave": {"transition_covariates": ("x",), "transitions": "varying"},
}


def model_of(seed, chain, people=30, family=Categorical(), columns="a,b"):  # noqa: B008
    """People who skip waves, drop out and leave gaps, with random parameters."""
    rng, rows = np.random.default_rng(seed), people * WAVES
    frame = pd.DataFrame({"id": np.arange(rows) // WAVES, "t": np.arange(rows) % WAVES})
    frame["a"], frame["b"] = rng.integers(2, size=rows), rng.choice([1, 2, 3, np.nan], rows)
    frame["x"], frame["y"] = rng.integers(5, size=rows) / 2, rng.normal(size=rows)
    frame = frame[rng.random(rows) < 0.8]
    table = read_table(frame, id="id", panel={"time": "t"}, columns=columns, extras=["x"])
    structure = Markov(group=PERSON, time=TIME, **CHAINS[chain])
    model = ClassSpec(model=family, structure=structure, k=K).latent(table)
    own = {
        block.name: block.moved(block.even(), rng.normal(0, 0.7, block.shape))
        for block in model.layout.blocks
    }
    return model, Solution(own, model.start(rng).family)


def all_paths(model, solution, person):
    """By path, its probability together with the person's answers; and their rows by wave."""
    table, (first, moves) = model.table, solution.structure.values()
    rows = {table.column(TIME).values[r]: r for r in np.flatnonzero(model.units.of_row == person)}
    density = np.exp(model.family.log_density(table, solution.family))
    markov, found = model.structure, {}

    def terms(wave):
        return [1, table.column("x").values[rows[min(t for t in rows if t >= wave)]]]

    for path in product(range(K), repeat=max(rows) + 1):
        p = (softmax(terms(0) @ first) if markov.covariates else first)[path[0]]
        for t in range(1, len(path)):
            if markov.transition_covariates:
                design = terms(t) + ([t == 2, t == 3] if markov.by_wave else [])
                p *= softmax(design @ moves[path[t - 1]])[path[t]]
            else:
                p *= (moves[t - 1] if markov.by_wave else moves)[path[t - 1], path[t]]
        found[path] = p * np.prod([density[row, path[t]] for t, row in rows.items()])
    return found, rows


@pytest.mark.parametrize("chain", CHAINS)
@given(seed=st.integers(0, 999))
@settings(max_examples=2, deadline=None)
def test_the_chain_is_a_sum_over_all_paths(chain, seed):
    model, solution = model_of(seed, chain)
    expected, density = (
        model.expect(solution),
        model.family.log_density(model.table, solution.family),
    )
    likeliest = model.structure.likeliest_path(model.table, density, solution.structure)
    for person in range(6):
        paths, rows = all_paths(model, solution, person)
        total = sum(paths.values())
        assert expected.loglik[person] == pytest.approx(np.log(total))
        for t, row in rows.items():
            by_class = [sum(p for path, p in paths.items() if path[t] == c) for c in range(K)]
            assert_allclose(expected.posteriors[row], np.array(by_class) / total, atol=1e-9)
        own = likeliest[model.structure.steps(model.table).person == person]
        assert paths[tuple(own)] == pytest.approx(max(paths.values()))


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize(("family", "columns"), [(Categorical(), "a"), (Mixed(), "a,b,y")])
def test_the_compiled_step_is_the_plain_one(chain, family, columns, monkeypatch):
    monkeypatch.setattr(histories, "_NODES_IN_BATCH", 40)
    model, solution = model_of(1, chain, 100, family, columns)
    weights = np.random.default_rng(0).integers(3, size=100)[: len(model.units.weights)] * 1.0
    ended = em.run_em(em_step(model, weights), model.layout.pack(solution)[None], np.inf)
    following = model.update(solution, model.expect(solution), weights)
    found, wanted = (
        model.layout.unpack(p) for p in (ended.points[0], model.layout.pack(following))
    )
    assert_allclose(model.layout.flatten(found), model.layout.flatten(wanted), atol=1e-7)
    assert ended.objective[0] == pytest.approx(weights @ model.expect(following).loglik)


def test_one_wave_is_plain_classes():
    frame = simulate(n=200, k=2, items=6).data.assign(who=np.arange(200) / 2)
    table, plain = read_table(frame, extras=["who"]), ClassSpec(model=Categorical(), k=2)
    classes, chain = (
        plain.fit(table)[0],
        replace(plain, structure=Markov(group="who")).fit(table)[0],
    )
    assert chain.loglik == pytest.approx(classes.loglik, abs=1e-6)
    assert_allclose(chain.posteriors, classes.posteriors, atol=1e-3)


def test_a_thousand_waves_do_not_underflow():
    data, truth = simulate("transitions", n=10, waves=1000, k=2, items=6, staying=0.95)
    table = read_table(data, id="id", panel={"time": "wave"})
    spec = ClassSpec(model=Categorical(), structure=Markov(group=PERSON, time=TIME), k=2, starts=2)
    fit = spec.fit(table)[0]
    assert fit.unit_loglik.max() < 5 * np.log(np.finfo(float).tiny)
    assert_allclose(fit.solution.structure["moves"].diagonal(), 0.95, atol=0.015)
    assert abs((fit.labels + 1 == truth).mean() - 0.5) > 0.48


@pytest.mark.parametrize("waves", [2, 3])
def test_with_free_items_like_classes_get_like_numbers(waves):
    data, _ = simulate("transitions", n=300, waves=waves, k=3, items=5, separation=0.8)
    table = read_table(data, id="id", panel={"time": "wave"})
    markov = Markov(group=PERSON, time=TIME, transitions="varying", invariance="none")
    fit = ClassSpec(model=Categorical(), structure=markov, k=3, starts=8).fit(table)[0]
    model, moves = fit.latent, fit.solution.structure["moves"].copy()
    counts, is_last = fit.pattern_posteriors.copy(), model.table.column(TIME).values == waves - 1
    counts[is_last], moves[-1] = counts[is_last][:, [1, 2, 0]], moves[-1][:, [1, 2, 0]]
    family = model.family.update(model.table, counts, fit.parameters)
    switched = Solution(fit.solution.structure | {"moves": moves}, family)
    assert model.expect(switched).loglik.sum() == pytest.approx(fit.loglik, abs=1e-3)
    found = markov.arranged(model.family, model.table, model.table.weights, switched)
    assert_array_equal(found.structure["moves"], fit.solution.structure["moves"])
    assert found.structure["moves"].diagonal(axis1=1, axis2=2).min() > 0.6
    assert model.expect(found).loglik.sum() == pytest.approx(fit.loglik, abs=1e-3)
