import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import partita
from tests.trees import SUBJECTS, planted

QUICK = {"no_store": True, "permutations": 0}


def ratings(**options):
    data = (planted(**options) + 3).round().clip(1, 5)
    return data.assign(a1=6 - data.a1)


def test_the_default_study_finds_planted_scales_and_stores_its_levels():
    study = partita.cluster_variables(ratings())
    assert sorted(study.clusters) == [[f"{group}{at}" for at in range(5)] for group in "abc"]
    assert list(study.table.method) == ["sl", "avb", "avl", "average", "complete"]
    assert list(study.members.query("reversed").index) == ["a1"]
    assert study.metrics["p_value"] < 0.05
    assert study.levels.stat.idxmax() == study.k
    assert study["avl"].members.reversed["a1"]
    assert study["avl"].cut(2).max() == 2
    assert "\n1        a0, a1 (−), a2" in repr(study)
    stored = partita.Store("partita.db").run(study.run.id)
    assert_allclose(stored.outcome.levels["sd"][::-1], study.levels.sd.astype(float))


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_reordering_rows_and_columns_changes_no_partition(seed):
    data = (planted(size=4, rows=14, seed=seed) > 0).astype(int)
    shuffled = data.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    first, second = (partita.cluster_variables(each, **QUICK) for each in (data, shuffled))
    assert first.run.id == second.run.id
    for name in first.table.method:
        assert {*map(frozenset, first[name].clusters)} == {*map(frozenset, second[name].clusters)}


def test_the_number_of_threads_changes_nothing():
    one, many = (
        partita.cluster_variables(
            planted(rows=30), no_store=True, jobs=jobs, bootstrap=20, permutations=19
        )
        for jobs in (1, 3)
    )
    pd.testing.assert_frame_equal(one.table, many.table, check_exact=True)


def test_links_reliability_and_the_typical_variable_follow_their_definitions():
    data = ratings()
    study = partita.cluster_variables(data, k=3, choose_by="stat", **QUICK)
    links = data.corr().abs().mask(np.eye(15, dtype=bool))
    by_cluster = links.groupby(study.members.cluster).mean()
    for name, member in study.members.iterrows():
        others = by_cluster[name].drop(member.cluster)
        assert_allclose(member.own_link, by_cluster[name][member.cluster])
        assert (member.nearest_cluster, member.nearest_link) == (
            others.idxmax(),
            pytest.approx(others.max()),
        )
    assert list(study.summary.typical) == list(study.members.groupby("cluster").own_link.idxmax())
    scale = data.iloc[:, :5].assign(a1=-data.a1)
    alpha = 5 / 4 * (1 - scale.var().sum() / scale.sum(axis=1).var())
    assert_allclose(study.summary.reliability[1], alpha)


def test_rows_of_a_frequency_table_favour_clusters_and_merging_is_tested():
    study, counts = partita.cluster_variables(SUBJECTS, **QUICK), pd.read_csv(SUBJECTS, index_col=0)
    merged = counts.T.groupby(study.members.cluster).sum().T
    assert_allclose(study.favour, merged / stats.contingency.expected_freq(merged))
    whole, left = (stats.chi2_contingency(each, lambda_=0) for each in (counts, merged))
    assert_allclose(study.metrics["lost_g2"], whole.statistic - left.statistic)
    assert study.metrics["lost_df"] == whole.dof - left.dof
    assert study.summary.reliability.isna().all()


def test_groups_get_mean_scores_unless_they_are_too_small_to_hide_a_respondent():
    data = planted()
    data["side"] = np.where(data.b0 > 0, "high", "low")
    data.loc[:1, "side"] = "rare"
    study = partita.cluster_variables(data, groups="side", k=3, **QUICK)
    expected = stats.zscore(study.scores.to_numpy())[data.side == "high"].mean(axis=0)
    assert_allclose(study.favour.loc["high"], expected)
    assert "rare" not in study.favour.index


def test_frequency_weights_equal_repeated_rows():
    data = ratings(rows=40)
    times = np.arange(40) % 3 + 1
    weighted = partita.cluster_variables(data.assign(w=times), weight="w", k=3, **QUICK)
    repeated = partita.cluster_variables(
        data.loc[data.index.repeat(times)].reset_index(drop=True), k=3, **QUICK
    )
    assert_allclose(weighted.linkage, repeated.linkage)
    assert_allclose(weighted.summary.reliability, repeated.summary.reliability)


def test_one_scale_serves_a_whole_sweep_of_epsilon():
    study = partita.cluster_variables(planted(), set={"epsilon": "0,1", "delta": -0.5}, **QUICK)
    assert set(zip(study.table.criterion, study.table.scale, strict=True)) == {
        ("lance-williams", "global")
    }
    avb = partita.cluster_variables(planted(), criterion="avb", **QUICK)
    assert_allclose(study[2].linkage, avb.linkage)


def test_copies_of_one_profile_make_one_cluster():
    copies = np.outer(np.arange(1, 8), np.arange(11, 18))
    criteria = "avb,average,ward,centroid,median"
    study = partita.cluster_variables(copies, coefficient="affinity", criterion=criteria, **QUICK)
    assert list(study.table.k) == [1] * 5
    assert study["median"].linkage[:, 2].max() < 1e-12


def test_a_cut_that_is_asked_for_inside_a_tie_is_given_and_explained():
    data = planted(groups=2, size=1).assign(x=lambda d: d.a0, y=lambda d: d.a0)
    study = partita.cluster_variables(data, k=3, criterion="average", **QUICK)
    assert study.k == 3
    assert any("tied merges end at k = 2" in reason for reason in study.reasons)
    assert list(partita.cluster_variables(data, criterion="average", **QUICK).levels.index) == [
        2,
        1,
    ]


def test_a_correlation_matrix_is_not_taken_for_rows_of_data():
    matrix = planted().corr()
    with pytest.raises(partita.InputError, match="--matrix"):
        partita.cluster_variables(matrix, **QUICK)
    assert partita.cluster_variables(matrix, matrix=True, **QUICK).k == 3
    assert partita.cluster_variables(matrix, coefficient="pearson", **QUICK).data.rows == 15


@pytest.mark.parametrize("coefficient", ["auto", "affinity"])
@pytest.mark.parametrize(("sign", "null"), [("", "margins"), ("%", "columns")])
def test_percentages_are_not_tested_as_counts(tmp_path, coefficient, sign, null):
    cells = np.random.default_rng(0).integers(5, 60, (8, 6))
    frame = pd.DataFrame(cells, [f"place {name}" for name in "abcdefgh"], list("uvwxyz"))
    (frame.astype(str) + sign).to_csv(file := tmp_path / "shares.csv")
    study = partita.cluster_variables(file, coefficient=coefficient, k=2, no_store=True)
    assert study.answer.artifact("null") == null
    assert ("lost_g2" in study.metrics) == (null == "margins")
