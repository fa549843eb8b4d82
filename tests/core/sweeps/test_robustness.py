from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

from partita import Column, Table
from partita.api.agreement import robustness
from partita.core.experiment.run import Experiment, Outcome, Run
from partita.core.experiment.sweeps.extents import grid_of, subgrids
from partita.report.comparison import compare_runs
from partita.report.sweep.extents import extent_text
from tests import toy


def made_of(partitions, analysis="tree", table=None, metrics=(), names="abcdefgh"):
    size = len(partitions[0])
    columns = (Column(name=n, kind="continuous", values=np.ones(size)) for n in names[:size])
    table = table or Table(columns=tuple(columns), weights=np.ones(size))
    runs = tuple(
        Run(
            id=at + 1,
            key="",
            analysis=analysis,
            fingerprint=table.fingerprint,
            params={"epsilon": at / 10, "xi": 1.0},
            spec={},
            status="done",
            own=Outcome(
                metrics=metrics[at] if metrics else {},
                artifacts={"partition": np.array(labels)},
            ),
        )
        for at, labels in enumerate(partitions)
    )
    return Experiment(
        id=1, name="", analysis="sweep", settings={}, datasets=(table.dataset,), runs=runs
    )


def groups(labels):
    return {frozenset(np.flatnonzero(np.array(labels) == label)) for label in labels}


def test_a_study_worked_by_hand():
    partitions = [[0, 0, 1, 1, 2, 2], [0, 0, 1, 1, 1, 2], [2, 2, 0, 0, 1, 1], [0, 0, 1, 1, 1, 1]]
    [answer] = robustness(made_of(partitions))
    assert answer.varied == ("epsilon",)
    assert [region.runs for region in answer.regions] == [(1, 3), (2,), (4,)]
    assert answer.regions[0].values == {"epsilon": (0, 0.2)}
    consensus = answer.consensus
    assert consensus.members == (("a", "b"), ("c", "d"), ("e", "f"))
    assert consensus.everywhere == (0,)
    assert consensus.inseparable == (("a", "b"), ("c", "d"))
    assert [(c.found, c.together) for c in consensus.clusters] == [(1, 1), (0.5, 1), (0.5, 0.75)]
    assert consensus.together[2].tolist() == [0, 0, 1, 1, 0.5, 0.25]


several = arrays(
    np.int8, st.tuples(st.integers(1, 6), st.integers(2, 8)), elements=st.integers(0, 2)
)


@given(several, st.sampled_from(["tree", "classes"]))
def test_the_answer_follows_its_definitions(partitions, analysis):
    [answer] = robustness(made_of(partitions, analysis))
    together = np.mean([labels[:, None] == labels for labels in partitions], axis=0)
    consensus = answer.consensus
    region_of = {run: region for region in answer.regions for run in region.runs}
    for (i, one), (j, other) in combinations(enumerate(partitions, 1), 2):
        assert (region_of[i] is region_of[j]) == (groups(one) == groups(other))
    for region in answer.regions:
        assert region.ari == pytest.approx(
            adjusted_rand_score(region.partition, consensus.partition)
        )
    members = [np.flatnonzero(consensus.partition == at) for at in range(len(consensus.clusters))]
    for cluster, items in zip(consensus.clusters, members, strict=True):
        pairs = [together[pair] for pair in combinations(items, 2)]
        assert cluster.together == (pytest.approx(np.mean(pairs)) if pairs else None)
        assert cluster.found == np.mean([frozenset(items) in groups(each) for each in partitions])
    everywhere = set.intersection(*map(groups, partitions))
    assert {frozenset(members[label]) for label in consensus.everywhere} == everywhere
    assert len({cluster.number for cluster in consensus.clusters}) == len(members)
    for cluster, items in zip(consensus.clusters, members, strict=True):
        namesake = set(np.flatnonzero(partitions[0] == cluster.number - 1))
        assert cluster.is_in_reference == (namesake == set(items))
        assert cluster.is_in_reference or cluster.found < 1
        assert not namesake or 2 * len(namesake & set(items)) > max(len(namesake), len(items))
    if analysis == "tree":
        assert consensus.together == pytest.approx(together)
        assert all(c.together is None or c.together > 0.5 for c in consensus.clusters)
        assert all(together[np.ix_(a, b)].mean() <= 0.5 + 1e-9 for a, b in combinations(members, 2))
    else:
        scores = [sum(adjusted_rand_score(a, b) for b in partitions) for a in partitions]
        own = sum(adjusted_rand_score(consensus.partition, b) for b in partitions)
        assert own == pytest.approx(max(scores))


@given(several, st.randoms())
def test_the_consensus_does_not_depend_on_the_order_of_the_columns(partitions, random):
    order = random.sample(range(partitions.shape[1]), partitions.shape[1])
    shuffled = made_of(partitions[:, order], names=["abcdefgh"[at] for at in order])
    found = [robustness(each)[0].consensus.members for each in (made_of(partitions), shuffled)]
    assert {*map(frozenset, found[0])} == {*map(frozenset, found[1])}


@given(st.sets(st.tuples(*[st.integers(0, 3)] * 3), min_size=1))
def test_subgrids_hold_each_point_once_and_no_other(points):
    found = subgrids([dict(zip("abc", point, strict=True)) for point in points], "abc")
    assert sorted(point for each in found for point in product(*each.values())) == sorted(points)


def test_a_range_skips_no_value_of_the_grid():
    grid = grid_of([{"x": x, "y": y} for x in range(6) for y in range(2)], "xy")
    points = [{"x": x, "y": 0} for x in (0, 1, 2, 4)] + [{"x": 5, "y": 1}]
    assert extent_text(points, grid, 2) == "x=0…2,4 y=0; x=5 y=1"
    assert extent_text(points, grid, 1) == "x=0…2,4 y=0; and 1 more run"


def test_trees_that_are_cut_at_different_levels_are_said_to_be_pooled():
    [answer] = robustness(made_of([[0, 0, 1, 1], [0, 0, 1, 2]]))
    assert "pools 2 runs, each cut at its own best level, with k = 2 and 3" in repr(answer)


def test_shares_are_right_for_more_runs_than_a_byte_counts():
    [answer] = robustness(made_of([[0, 0, 1]] * 300 + [[0, 1, 1]] * 100))
    assert answer.consensus.together[1].tolist() == [0.75, 1, 0.25]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=8))
def test_ranks_and_unbeaten_runs(scores):
    metrics = [{"stat": stat, "sd": sd} for stat, sd in scores]
    [answer] = robustness(made_of([[0, 1]] * len(scores), metrics=metrics))
    for ranked in answer.ranking:
        stat, sd = scores[ranked.run - 1]
        assert ranked.rank == 1 + sum((s, -d) > (stat, -sd) for s, d in scores)
        beaten = any(s >= stat and d <= sd and (s, d) != (stat, sd) for s, d in scores)
        assert ranked.unbeaten != beaten


def test_an_unsound_fit_comes_last_however_high_its_likelihood():
    metrics = [{"bic": -1e9, "degenerate": 1}, {"bic": 20}, {"bic": None}, {"bic": 10}]
    [answer] = robustness(made_of([[0, 1]] * 4, "classes", metrics=metrics))
    assert [(r.run, r.unbeaten) for r in answer.ranking] == [
        (4, True),
        (2, False),
        (3, False),
        (1, False),
    ]


def test_weighted_rows_count_as_their_respondents():
    partitions, counts = np.array([[0, 0, 1, 1], [0, 1, 1, 1], [0, 0, 1, 1]]), [5, 1, 2, 9]
    table = replace(toy.table(rows=4), weights=np.array(counts, float), weighting="frequency")
    weighted = made_of(partitions, "classes", table)
    [short], [long] = (
        robustness(weighted, [table]),
        robustness(made_of(partitions.repeat(counts, axis=1), "classes")),
    )
    assert short.consensus.clusters == long.consensus.clusters
    assert [region.ari for region in short.regions] == [region.ari for region in long.regions]
    assert short.notes == ()
    assert "counts once" in robustness(weighted)[0].notes[0]


def test_variables_are_compared_by_name_and_rows_only_on_one_table():
    one, other = made_of([[0, 0, 1, 1]]), made_of([[0, 1, 0, 1, 2]], names="cadbx")
    [pair] = compare_runs(one.runs + other.runs, one.datasets + other.datasets).pairs
    assert (pair.ari, pair.crosstab.tolist()) == (1, [[0, 2], [2, 0]])
    assert "4 variables" in pair.note
    one, other = made_of([[0, 0, 1, 1]], "classes"), made_of([[0, 0, 1]], "classes")
    [pair] = compare_runs(one.runs + other.runs, one.datasets + other.datasets).pairs
    assert (pair.ari, "different tables" in pair.note) == (None, True)


def test_the_consensus_is_that_of_one_tree_over_all_variables():
    rng, names = np.random.default_rng(0), [f"v{at:02d}" for at in range(40)]
    for noise in (0.1, 0.3, 0.5):
        flips = rng.random((1001, 40)) < rng.uniform(0, 2 * noise, 40)
        partitions = np.where(flips, rng.integers(0, 3, flips.shape), np.arange(40) % 5)
        consensus = robustness(made_of(partitions, names=names))[0].consensus
        tree = linkage(squareform(1 - consensus.together), "average")
        assert groups(consensus.partition) == groups(fcluster(tree, 0.5, "distance"))


def test_under_survey_weights_the_design_bic_ranks():
    metrics = [{"bic": 1, "bic_design": 9}, {"bic": 2, "bic_design": 8}]
    [answer] = robustness(made_of([[0, 1], [0, 0]], "classes", metrics=metrics))
    assert [each.run for each in answer.ranking] == [2, 1]
