import numpy as np
import pytest

import partita
from partita.core.classes.selection.choice import LEAST_ARI
from partita.core.classes.selection.stability import STAGES, is_settled


def stability(data, k, **options):
    return partita.select_classes(data, k=k, no_store=True, **options)[k].metrics


@pytest.mark.parametrize(("separation", "low", "high"), [(0.85, 0.98, 1), (0, 0, 0.4)])
def test_real_classes_come_back_and_those_of_noise_do_not(separation, low, high):
    metrics = stability(partita.simulate(n=300, separation=separation)[0], 3, bootstrap=30)
    assert low <= metrics["stability_ari"] <= high


def test_stability_agrees_with_refitting_resampled_rows():
    from sklearn.metrics import adjusted_rand_score

    data, _ = partita.simulate(n=250, separation=0.42)
    labels, rng = partita.LatentClasses(3).fit(data).labels_, np.random.default_rng(0)
    scores = []
    for rows in rng.integers(250, size=(100, 250)):
        again = partita.LatentClasses(3, starts=16).fit(data.iloc[rows])
        scores.append(adjusted_rand_score(labels[rows], again.labels_))
    metrics = stability(data, 3, bootstrap=300)
    assert 0.5 < np.mean(scores) < 0.9
    assert metrics["stability_ari"] == pytest.approx(np.mean(scores), abs=3 * np.std(scores) / 8.6)


def test_a_resample_may_lose_a_rare_answer():
    data, _ = partita.simulate(n=200, separation=0.85)
    data.iloc[0, 0] = 5
    assert stability(data, 3, bootstrap=20)["stability_ari"] > 0.95


def test_clear_classes_settle_at_once_unless_a_number_of_resamples_is_given():
    data, _ = partita.simulate(n=300, separation=0.85)
    assert stability(data, 3)["n_resamples"] == STAGES[0]
    assert stability(data, 3, bootstrap=37)["n_resamples"] == 37


@pytest.mark.parametrize(("moved", "settled"), [(0.01, True), (0.3, True), (None, False)])
def test_only_a_mean_near_its_threshold_stays_unsettled(moved, settled):
    """If a share m of two equal classes changes sides, the ARI is (1 − 2m)²."""
    shares = np.random.default_rng(0).uniform(0.5, 1.5, 160) * (moved or (1 - LEAST_ARI**0.5) / 2)
    assert is_settled(np.array([[[1 - m, m], [m, 1 - m]] for m in shares]) * 5000) == settled
