from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.metrics import silhouette_score

import partita
from partita.core.reading import table_as_given
from partita.core.trees.similarity.distances import DISTANCES, row_distances
from tests.trees import SUBJECTS, planted

ROWS = {"of": "observations", "no_store": True, "permutations": 0}


def blobs(rows=60, columns=8):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        rng.normal(size=(rows, columns)) + 4 * rng.normal(size=(3, columns))[np.arange(rows) % 3]
    )


@pytest.mark.parametrize("name", sorted(set(DISTANCES) - {"gower", "affinity"}))
def test_distances_are_scipys(name):
    values = np.random.default_rng(0).random((300, 20))
    if name in (
        "hamming",
        "jaccard",
        "dice",
        "rogerstanimoto",
        "russellrao",
        "sokalsneath",
        "yule",
    ):
        values = values.round()
    assert_allclose(row_distances(table_as_given(values), name), pdist(values, name), atol=1e-12)


def test_gowers_distance_follows_its_definition():
    data = planted(groups=1, size=3, rows=25)
    data["colour"] = np.array(["red", "green", "blue"])[np.arange(25) % 3]
    data = data.mask(np.random.default_rng(0).random(data.shape) < [0, 0.2, 0.2, 0.2])
    ranges = data.iloc[:, :3].max() - data.iloc[:, :3].min()

    def gower(x, y):
        colours = np.nan if pd.isna(x[3]) or pd.isna(y[3]) else x[3] != y[3]
        return np.nanmean([*(abs(x[:3] - y[:3]) / ranges.to_numpy()), colours])

    expected = [gower(*pair) for pair in combinations(data.to_numpy(), 2)]
    assert_allclose(row_distances(table_as_given(data), "gower"), expected, atol=1e-12)


def test_rows_of_counts_are_compared_by_affinity():
    counts = pd.read_csv(SUBJECTS, index_col=0)
    roots = np.sqrt(counts.div(counts.sum(axis=1), axis=0))
    study = partita.cluster_variables(SUBJECTS, criterion="average", **ROWS)
    assert_allclose(study.linkage, hierarchy.linkage(pdist(roots, "cosine"), "average"), atol=1e-12)
    assert study.labels == list(counts.index)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e9])
def test_the_tree_and_the_silhouette_are_scipys_and_scikit_learns_in_any_unit(unit):
    data = blobs() * unit
    study = partita.cluster_variables(data, coefficient="euclidean", criterion="ward", k=3, **ROWS)
    assert_allclose(study.linkage, hierarchy.linkage(data, "ward"))
    assert_allclose(study.metrics["asw"], silhouette_score(data, study.members.cluster))
    assert study.metrics["sd"] < 0.01


def test_without_indices_the_tree_is_the_same_and_needs_a_cut():
    bare, full = (
        partita.cluster_variables(blobs(700), k=3, index=i, **ROWS) for i in ("none", None)
    )
    assert bare.metrics == {"k": 3}
    assert_allclose(bare.linkage, full["ward"].linkage)
    assert_allclose(bare.linkage, hierarchy.linkage(pdist(blobs(700), "seuclidean"), "ward"))
    with pytest.raises(partita.InputError, match="Give the cut with --k"):
        partita.cluster_variables(blobs(), index="none", **ROWS)


def test_the_order_of_tied_rows_changes_no_partition():
    data = (blobs(40, 6) > 0).astype(int).drop_duplicates().add_prefix("q")
    data = pd.concat([data, 1 - data]).drop_duplicates(ignore_index=True)
    data.index = [f"row {at}x" for at in data.index]
    first, second = (
        partita.cluster_variables(each, criterion="complete", k=4, **ROWS)
        for each in (data, data.sample(frac=1, random_state=0))
    )
    assert {*map(frozenset, first.clusters)} == {*map(frozenset, second.clusters)}


def test_the_bootstrap_draws_columns():
    study = partita.cluster_variables(blobs(15, 30), criterion="average", k=3, bootstrap=10, **ROWS)
    assert study.summary.bp.min() > 0.9


def test_identifiers_reach_the_terminal_and_exports_but_not_the_store(cli, cli_json):
    data = blobs(12).add_prefix("q")
    data.insert(0, "id", [f"secret{at}person" for at in range(12)])
    data.to_csv("people.csv", index=False)
    words = "tree", "people.csv", "--id", "id", "--of", "observations", "--bootstrap", 3
    assert "secret7person" in cli(*words, "--export", "groups.csv").stdout
    assert list(pd.read_csv("groups.csv").id) == list(data.id)
    assert cli_json(*words)["runs"][0]["labels"] == [str(at) for at in range(1, 13)]
    assert b"secret" not in Path("partita.db").read_bytes()
    assert "secret" not in cli("show", 1).stdout
    cli(*words, "--report", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "Tree of 12 observations" in page
    assert "secret" not in page


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.random.default_rng(0).random((20_001, 2)), {}, "20,000 at most. `partita classes`"),
        (blobs(), {"criterion": "avb"}, "needs probabilities"),
        (blobs(), {"criterion": "homogeneity"}, "variables only"),
        (blobs(), {"coefficient": "euclid"}, "Did you mean 'euclidean'"),
        (blobs(), {"coefficient": "affinity"}, "negative values"),
        (blobs().mask(np.eye(60, 8) > 0), {"coefficient": "euclidean"}, "missing cells"),
        ([[1.5, np.nan], [np.nan, 2.5], [0.5, 1.5]], {}, "rows 1 and 2 is undefined"),
        (blobs().assign(w=2), {"weight": "w"}, "weights"),
        (blobs(columns=3), {"bootstrap": 10}, "at least 6"),
    ],
)
def test_bad_input_is_refused(data, options, message):
    with pytest.raises(partita.InputError, match=message):
        partita.cluster_variables(data, **ROWS, **options)
