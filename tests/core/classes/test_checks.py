import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import partita
from partita.core.classes.selection import checks
from partita.core.classes.selection.calibration import p_values


def answers(n=400, items=6, seed=0):
    rng = np.random.default_rng(seed)
    drawn = rng.random((n, items)) < rng.choice([0.2, 0.8], (n, 1))
    return pd.DataFrame(drawn.astype(int)).add_prefix("q")


def with_echo(data):
    """q1 repeats q0 for half of the respondents."""
    return data.assign(q1=data.q0.where(data.index % 2 == 0, data.q1))


def study_of(data, **options):
    return partita.select_classes(data, **{"k": 2, "starts": 8, "no_store": True} | options)


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 2**32))
def test_of_twenty_exchangeable_rows_exactly_one_is_rejected(seed):
    rng = np.random.default_rng(seed)
    df = rng.integers(1, 10, 6)
    pooled = rng.chisquare(df, (20, 6)) / df * rng.uniform(0.1, 1, 6)
    found = [p_values(np.roll(pooled, -row, axis=0), df) for row in range(20)]
    assert sorted(p.adjusted.min() for p in found) == pytest.approx(np.arange(1, 21) / 20)
    assert all((p.adjusted >= p.alone).all() for p in found)


def test_a_dependent_pair_is_named_on_the_first_screen_after_few_samples():
    study = study_of(with_echo(answers(1000)))
    fit = study[2]
    first = fit.findings["bivariate_residuals"].iloc[0]
    assert (first["first"], first["second"], first["p_adjusted"]) == ("q0", "q1", 1 / 40)
    assert list(fit.findings["fit_tests"].verdict) == ["fails", "fails"]
    assert any(
        "fails a check of fit: residuals beyond chance for q0 with q1" in each
        for each in study.reasons
    )


def test_under_a_true_model_with_gaps_and_weights_p_is_near_uniform():
    found = []
    for seed in range(40):
        rng = np.random.default_rng([1, seed])
        data = answers(300, 5, seed).mask(rng.random((300, 5)) < 0.1)
        data["w"] = rng.lognormal(0, 0.5, 300)
        fit = study_of(data, survey_weight="w", bootstrap=0, check_samples=9, seed=seed)[2]
        found.append([fit.metrics["bvr_p"], fit.metrics["g2_p"]])
    assert np.mean(found, axis=0) == pytest.approx([0.55, 0.55], abs=3 * 0.29 / 40**0.5)


def test_a_large_table_is_tested_on_smaller_samples(monkeypatch):
    monkeypatch.setattr(checks, "MOST_FOR_RESIDUALS", 300)
    data = answers(2000, 15)
    clean, echoed = (study_of(each)[2].metrics for each in (data, with_echo(data)))
    assert clean["g2_p"] is None
    assert echoed["bvr_p"] <= 0.05 < clean["bvr_p"]


@pytest.mark.parametrize(
    ("options", "samples"),
    [({"check_samples": 25}, 25), ({"check_samples": 0}, None), ({"bootstrap": 0}, None)],
)
def test_the_number_of_samples_is_as_asked(options, samples):
    assert study_of(answers(), **options)[2].metrics.get("n_checks") == samples


def test_the_p_values_do_not_depend_on_the_threads():
    one, three = (study_of(answers(), jobs=jobs)[2].metrics for jobs in (1, 3))
    assert one == three


def test_a_failed_check_says_that_it_ignores_groups():
    data = with_echo(answers(1000)).assign(school=np.arange(1000) % 20)
    assert "ignores the groups of school" in " ".join(study_of(data, group="school").reasons)
