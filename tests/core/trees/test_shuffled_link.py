"""The link of a coefficient without null moments, against exact values and many shuffles."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

import partita
from partita.core.plugins.given import plugin_class
from partita.core.trees.similarity.coefficient import similarity_of
from partita.core.trees.similarity.control_variates import Scores, controlled_moments


def z_of(function, frame, seed=0):
    coefficient = plugin_class("coefficient", function)()
    return similarity_of(partita.read_table(frame, type="continuous"), coefficient, seed=seed).z


def frame_of(columns, rows=60):
    rng = np.random.default_rng(columns)
    values = rng.gamma(2, size=(rows, columns)) + rng.normal(size=(rows, 1))
    return pd.DataFrame(values).add_prefix("x")


@pytest.mark.parametrize("columns", [4, 18])
@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_a_correlation_gets_its_exact_link_from_few_calls(columns, method):
    frame, calls = frame_of(columns), []
    score = rankdata if method == "spearman" else np.asarray

    def pair(x, y):
        calls.append(1)
        return 3 + 2 * np.corrcoef(score(x), score(y))[0, 1]

    def matrix(table):
        return np.corrcoef([score(column) for column in table.numbers().T])

    exact = frame.corr(method).to_numpy()[np.triu_indices(columns, 1)] * np.sqrt(len(frame) - 1)
    assert z_of(pair, frame) == pytest.approx(exact, abs=1e-9)
    assert z_of(matrix, frame) == pytest.approx(exact, abs=1e-9)
    assert len(calls) == 13 * len(exact)


def test_pearson_as_a_function_never_outranks_the_built_in_one():
    def mine(x, y):
        return np.corrcoef(x, y)[0, 1]

    how = {"coefficient": ["pearson", mine], "choose_by": "stat", "permutations": 0}
    for seed in range(4):
        study = partita.cluster_variables(frame_of(9), seed=seed, no_store=True, **how)
        assert study.run.params["coefficient"] == "pearson"


def distance_correlation(x, y):
    """Of an order of y, up to a factor. The doubly centred distances are factored, for speed."""

    def factor(values):
        d = np.abs(values[:, None] - values)
        weights, vectors = np.linalg.eigh(d.mean(0) + d.mean(1)[:, None] - d - d.mean())
        return vectors[:, -12:] * np.sqrt(np.abs(weights[-12:]))

    a, b = factor(x), factor(y)
    return lambda order: np.linalg.norm(a.T @ b[order])


@pytest.mark.parametrize("answers", ["normal", "skewed", "ratings"])
def test_distance_correlation_is_steadier_than_400_shuffles_with_a_fifth_of_them(answers):
    rng, n = np.random.default_rng(5), 301
    x, y = {
        "normal": rng.normal(size=(2, n)),
        "skewed": rng.gamma(4, size=(2, n)),
        "ratings": rng.binomial(4, 0.6, (2, n)).astype(float),
    }[answers]
    measure, orders = distance_correlation(x, y), rng.permuted(np.tile(range(n), (8000, 1)), axis=1)
    null, calls = np.array(list(map(measure, orders))), []

    def shuffles():
        for at in rng.integers(len(null), size=400):
            calls.append(at)
            yield orders[at], null[at]

    def error(moments):
        mean, variance = np.array(moments).T
        return np.sqrt(np.mean((mean - null.mean()) ** 2 + (variance**0.5 - null.std()) ** 2))

    found = [controlled_moments(Scores.of(x), Scores.of(y), shuffles(), 400) for _ in range(20)]
    plain = [(each.mean(), each.var()) for each in rng.choice(null, (200, 400))]
    assert error(found) < 0.75 * error(plain)
    assert len(calls) < 20 * 400 / 5


def test_rare_answers_are_shuffled_in_full_unless_the_coefficient_is_a_line():
    rng = np.random.default_rng(0)
    x = (np.arange(301) < 12).astype(float)
    for _ in range(10):
        orders = [rng.permutation(301) for _ in range(400)]
        null = [abs(np.corrcoef(x, x[order])[0, 1]) for order in orders]
        shuffles = zip(orders, null, strict=True)
        controlled_moments(Scores.of(x), Scores.of(x), shuffles, 400)
        assert next(shuffles, None) is None


def test_the_order_of_the_columns_changes_nothing():
    def matrix(table):
        return np.corrcoef(table.numbers().T) ** 2

    frame = frame_of(3, rows=150)
    assert z_of(matrix, frame[frame.columns[::-1]])[::-1] == pytest.approx(z_of(matrix, frame))
