import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from partita import InputError, VariableTree
from tests.trees import planted

GROUPS = np.repeat([0, 1, 2], 5)


@parametrize_with_checks([VariableTree(), VariableTree(k=2, criterion="avb")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("rows", [4, 200])
def test_a_score_is_its_clusters_first_principal_component(rows):
    data = planted(rows=rows).assign(a1=lambda frame: -frame.a1)
    fitted = VariableTree(k=3).fit(data)
    for score, names in zip(fitted.transform(data).T, fitted.clusters_, strict=True):
        expected = PCA(1).fit_transform(scale(data[names]))[:, 0]
        assert_allclose(score * np.sign(score @ expected), expected, atol=1e-9)
        assert np.sign(data[names].corrwith(pd.Series(score))).sum() >= 0


def test_a_large_cluster_gets_the_same_component():
    data = planted(groups=1, size=120, rows=150)
    expected = PCA(1).fit_transform(scale(data))
    assert_allclose(abs(VariableTree(k=1).fit_transform(data)), abs(expected), atol=1e-8)


def test_scipy_and_seaborn_accept_the_linkage():
    import matplotlib.pyplot as plt
    import seaborn

    data = planted()
    fitted = VariableTree(criterion="avb").fit(data)
    assert len({*zip(fitted.labels_, GROUPS, strict=True)}) == fitted.k_ == 3
    flat = hierarchy.fcluster(fitted.linkage_, 3, "maxclust")
    assert len({*zip(flat, GROUPS, strict=True)}) == 3
    leaves = hierarchy.dendrogram(fitted.linkage_, no_plot=True)["leaves"]
    drawn = seaborn.clustermap(data.head(3), col_linkage=fitted.linkage_, row_cluster=False)
    plt.close("all")
    assert drawn.dendrogram_col.reordered_ind == leaves


def test_levels_come_on_demand_and_a_pickle_holds_no_rows():
    data = planted()
    lazy, eager = VariableTree(k=3).fit(data), VariableTree().fit(data)
    saved = pickle.dumps(lazy)
    assert data.iloc[0, 0].tobytes() not in saved
    pd.testing.assert_frame_equal(pickle.loads(saved).levels_, eager.levels_)
    assert eager.levels_.stat.idxmax() == eager.k_ == 3


def test_a_constant_column_is_left_out_and_named():
    data = planted()
    with pytest.warns(UserWarning, match="constant: wave"):
        fitted = VariableTree(criterion="avl").fit(data.assign(wave=3))
    assert_allclose(fitted.linkage_, VariableTree(criterion="avl").fit(data).linkage_)
    assert fitted.labels_[-1] == -1
    assert fitted.transform(data.assign(wave=4)).shape == (200, fitted.k_)


def test_words_gaps_and_unseen_numbers_are_scored():
    data = planted(groups=2, size=2, strength=2).round()
    data["colour"] = np.array(["red", "green", "blue"])[np.digitize(data.a0, [-1, 1])]
    data["yes"], data["b1"] = data.b0 > 0, data.b1.clip(-2, 2).mask(data.index < 9)
    fitted = VariableTree(k=2).fit(data)
    assert fitted.clusters_ == [["a0", "a1", "colour"], ["b0", "b1", "yes"]]
    new = data.iloc[[20] * 4].assign(b1=[1, 2, 3, np.nan])
    scores = fitted.transform(new)[:, 1]
    assert_allclose(np.diff(scores[:3], 2), 0, atol=1e-12)
    assert_allclose(scores[3], fitted.transform(new.assign(b1=data.b1.mean()))[0, 1])
    assert_allclose(fitted.transform(data).mean(axis=0), 0, atol=1e-12)


def test_several_criteria_are_refused():
    with pytest.raises(InputError, match="cluster_variables"):
        VariableTree(criterion="sl,avb").fit(planted())


def test_a_random_state_gives_the_seed():
    data = planted(rows=50)
    generator, twin = np.random.RandomState(1), np.random.RandomState(1)
    drawn = VariableTree(k=3, random_state=generator).fit_transform(data)
    seeded = VariableTree(k=3, random_state=twin.randint(2**31 - 1)).fit_transform(data)
    assert_array_equal(drawn, seeded)
    assert generator.rand() == twin.rand()
