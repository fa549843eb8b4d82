"""Indices of a partition, against scikit-learn and distances taken pair by pair."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics

from partita.core.reading import table_as_given
from partita.plugins.indices.classes import dunn, silhouette
from partita.plugins.indices.classes.dunn import Dunn
from partita.plugins.indices.classes.scatter import CalinskiHarabasz, DaviesBouldin
from partita.plugins.indices.classes.silhouette import Silhouette
from tests.mixing import partition, planted, reference, table_of

layouts = st.text("cxn", min_size=2, max_size=5)
seeds = st.integers(0, 1000)


def gower(frame):
    """NaN for a pair that shares no answer."""
    parts = []
    for name, column in frame.items():
        apart = np.abs(np.subtract.outer(column.to_numpy(), column.to_numpy()))
        parts.append(np.minimum(apart, 1) if name[0] == "c" else apart / np.nanmax(apart))
    return np.ma.masked_invalid(parts).mean(axis=0).filled(np.nan)


def widths_by_definition(distances, labels, weights):
    widths = np.zeros(len(labels))
    for row, own in enumerate(labels):
        others = ~np.isnan(distances[row]) & (np.arange(len(labels)) != row)
        means = {
            c: np.average(distances[row, members], weights=weights[members])
            for c in set(labels)
            if (members := others & (labels == c)).any()
        }
        if own in means and len(means) > 1:
            inside, outside = means.pop(own), min(means.values())
            widths[row] = (outside - inside) / (max(inside, outside) or 1)
    return widths


def some_labels(frame, seed):
    return np.random.default_rng(seed).permutation(len(frame)) % 3


@given(layouts, seeds)
def test_silhouette_is_that_of_scikit_learn(columns, seed):
    frame = planted(columns, n=30, seed=seed)
    labels = some_labels(frame, seed)
    expected = metrics.silhouette_samples(gower(frame), labels, metric="precomputed")
    score = Silhouette().of_partition(table_of(frame), labels)
    assert score.value == pytest.approx(expected.mean(), abs=1e-12)
    assert_allclose(score.levels, [expected[labels == c].mean() for c in range(3)], atol=1e-12)


@given(layouts, seeds)
def test_silhouette_with_gaps_and_survey_weights_follows_its_definition(columns, seed):
    frame = planted("c" + columns, n=30, missing=0.4, seed=seed).iloc[:, 1:].dropna(how="all")
    weights = np.random.default_rng(seed).uniform(0.2, 3, len(frame))
    labels = some_labels(frame, seed)
    expected = np.average(widths_by_definition(gower(frame), labels, weights), weights=weights)
    assert Silhouette().of_partition(table_of(frame, weights), labels).value == pytest.approx(
        expected
    )


def test_a_sampled_silhouette_is_within_its_standard_errors(monkeypatch):
    frame = planted("c" * 16, n=3000, missing=0.3)
    table, labels = table_of(frame), frame.c0.to_numpy(int)
    exact = Silhouette().of_partition(table, labels)
    monkeypatch.setattr(silhouette, "BUDGET", 1)
    sampled = Silhouette().of_partition(table, labels)
    assert not exact.details
    assert 0 < abs(sampled.value - exact.value) < 3 * sampled.details["se"] < 0.03


@pytest.mark.parametrize("at", range(2))
def test_silhouette_reference_cases(shared, at):
    case = reference(shared, "silhouette")["cases"][at]
    labels = partition(reference(shared, "exact_icl")["cases"][at])
    fit = next(each for each in reference(shared, "latent_class") if each["id"] == case["case"])
    frame = pd.read_csv(shared / "data" / fit["file"])[fit["items"]]
    rows = (frame.count(axis=1) >= 7).to_numpy()
    score = Silhouette().of_partition(table_as_given(frame[rows], None, "nominal"), labels[rows])
    assert rows.sum() == case["n"]
    assert_allclose([score.value, *score.levels], [case["asw"], *case["asw_by_class"]], atol=1e-6)


@given(layouts, seeds, st.sampled_from(["range", "raw"]))
def test_scatter_indices_are_those_of_scikit_learn(columns, seed, units):
    frame = planted("x" + columns, n=30, seed=seed)
    table, labels = table_of(frame), some_labels(frame, seed)
    points = np.column_stack(
        [
            pd.get_dummies(column) / 2**0.5
            if name[0] == "c"
            else column / (np.ptp(column) if units == "range" else 1)
            for name, column in frame.items()
        ]
    )
    for index, oracle in [
        (CalinskiHarabasz, metrics.calinski_harabasz_score),
        (DaviesBouldin, metrics.davies_bouldin_score),
    ]:
        value = index(units=units).of_partition(table, labels).value
        assert value == pytest.approx(oracle(points, labels))


def test_sums_of_squares_skip_missing_answers():
    frame = planted("xxx", missing=0.3)
    labels = some_labels(frame, 0)
    within = ((frame - frame.groupby(labels).transform("mean")) ** 2).sum().sum()
    between = ((frame - frame.mean()) ** 2).sum().sum() - within
    value = CalinskiHarabasz(units="raw").of_partition(table_of(frame), labels).value
    assert value == pytest.approx(between / 2 / (within / 197))


@given(layouts, seeds, st.sampled_from([0, 0.3]))
def test_dunn_follows_its_definition(columns, seed, missing):
    frame = planted("x" + columns, n=25, missing=missing, seed=seed)
    labels, distances = some_labels(frame, seed), gower(frame)
    together = labels[:, None] == labels
    expected = np.nanmin(distances[~together]) / np.nanmax(distances[together])
    assert Dunn().of_partition(table_of(frame), labels).value == pytest.approx(expected)


def test_dunn_declines_too_many_pairs(monkeypatch):
    monkeypatch.setattr(dunn, "MOST_COMPARISONS", 100)
    frame = planted("xx")
    assert (
        "200 distinct rows"
        in Dunn().of_partition(table_of(frame), some_labels(frame, 0)).why_undefined
    )


@pytest.mark.parametrize(
    "index", [Silhouette(), Dunn(), CalinskiHarabasz(), DaviesBouldin()], ids=str
)
def test_frequencies_empty_classes_and_one_class(index):
    frame, counts = planted("cxn", n=40, missing=0.2), np.arange(40) % 4 + 1
    labels = some_labels(frame, 0)
    repeated = table_of(frame.loc[frame.index.repeat(counts)])
    expected = index.of_partition(repeated, labels.repeat(counts)).value
    assert index.of_partition(table_of(frame, counts), labels).value == pytest.approx(expected)
    assert index.of_partition(table_of(frame, counts), labels * 2).value == pytest.approx(expected)
    assert "two classes" in index.of_partition(table_of(frame), labels * 0).why_undefined
