import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

import partita
from partita.core.numerics.agreement import crosstab, pair_jaccard
from partita.core.plugins.registry import installed_plugins
from partita.core.reading import table_as_given
from partita.core.trees.agglomeration.criterion import Criterion
from partita.core.trees.agglomeration.engine import GRAIN, agglomerate_many
from partita.core.trees.agglomeration.hierarchy import Hierarchy
from partita.core.trees.agglomeration.rules import Recurrence
from partita.core.trees.validation import significance, support
from tests.trees import SUBJECTS, as_sets, criterion, merged_sets, planted


@pytest.fixture(scope="module")
def pvclust(shared):
    return json.loads((shared / "reference" / "hierarchies.json").read_text())["pvclust"]


PUBLISHED = {"choose_by": "stat", "no_store": True}


def test_the_multiscale_fit_of_pvclusts_counts(pvclust):
    sizes = np.array(pvclust["sample_sizes"]) / 32
    found = support.multiscale(np.array(pvclust["counts"]).T, pvclust["nboot"], sizes)
    for name, key in ("au", "au"), ("bp", "bp"), ("au_se", "se_au"), ("bp_se", "se_bp"):
        assert_allclose(found[name], pvclust[key], atol=1e-8)


def test_a_few_stray_misses_do_not_cost_a_cluster_its_support():
    counts = np.array([[99, 100, 99, 100, 100, 99, 98, 100, 98, 97]]).T
    found = support.multiscale(counts, 100, np.array(support.TENTHS) / 10)
    assert found["au"] == found["bp"] == 0.99


def test_support_agrees_with_pvclust_within_its_standard_errors(shared, pvclust):
    options = {"coefficient": "pearson", "criterion": "average", "permutations": 0}
    study = partita.cluster_variables(shared / "data" / "mtcars.csv", bootstrap=2000, **options)
    assert merged_sets(study.linkage, study.labels) == as_sets(pvclust["merges"])
    for name in "au", "bp":
        error = np.hypot(study.answer.artifact(f"{name}_se"), pvclust[f"se_{name}"])
        assert (abs(study.answer.artifact(name) - pvclust[name]) <= 3 * error).all()


def test_recurrences_and_agreement_equal_those_of_each_tree_taken_alone():
    rng = np.random.default_rng(0)
    distances = rng.random(36) + rng.random((20, 36))
    rules = (Recurrence(row, criterion("average").update) for row in distances)
    many = agglomerate_many(rules, np.arange(9), reducible=True, grain=GRAIN)
    linkages = np.dstack([many.children, many.keys, many.sizes])
    tree, each = Hierarchy(linkages[0]), [Hierarchy(linkage) for linkage in linkages]
    clusters = [[frozenset(one.members(node)) for node in range(9, 17)] for one in each]
    counts = [sum(cluster in found for found in clusters) for cluster in clusters[0]]
    assert_array_equal(support.recurrences(tree, many), counts)
    for k, (ari, jaccard) in enumerate(support.agreement(tree, many).T, 1):
        pairs = [(tree.partition(k), one.partition(k)) for one in each]
        assert_allclose(ari, sum(adjusted_rand_score(*pair) for pair in pairs))
        assert_allclose(jaccard, sum(pair_jaccard(crosstab(*pair)) for pair in pairs))


def test_a_cluster_that_only_a_tie_break_makes_has_no_support():
    data = planted(groups=2, size=1).assign(x=lambda d: d.a0, y=lambda d: d.a0)
    study = partita.cluster_variables(data, criterion="average", bootstrap=10, no_store=True)
    assert_array_equal(study.answer.artifact("bp"), [0, 1, 1])


PLUGIN = """
from dataclasses import dataclass
import numpy as np
import partita

@dataclass(frozen=True)
class Cosine(partita.Coefficient):
    name = "own-cosine"
    permutations = 20

    def matrix(self, table):
        values = table.numbers() / np.linalg.norm(table.numbers(), axis=0)
        return values.T @ values

@dataclass(frozen=True)
class Midrange(partita.Criterion):
    name = "midrange"

    def coefficients(self, a, b, c):
        return 0.5, 0.5, 0, 0.1

@partita.hookimpl
def partita_coefficients():
    return [Cosine]

@partita.hookimpl
def partita_criteria():
    return [Midrange]
"""


@pytest.mark.parametrize(
    ("coefficient", "rule"),
    [
        ("own-cosine", "midrange"),
        ("spearman", "fisher"),
        ("mixed", "homogeneity"),
        ("pearson", "avl"),
    ],
)
def test_planted_clusters_are_supported_by_any_coefficient_and_criterion(
    tmp_path, coefficient, rule
):
    (tmp_path / "own.py").write_text(PLUGIN)
    options = {"coefficient": coefficient, "criterion": rule, "plugin": "own.py", "permutations": 0}
    data = planted(groups=2, size=3, strength=2)
    study = partita.cluster_variables(data, bootstrap=4, k=2, no_store=True, **options)
    assert study.summary[["au", "bp"]].to_numpy().min() == 1
    assert study.metrics["stability_ari"] == study.metrics["stability_jaccard"] == 1


def unequal_counts(seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(50 * np.outer(rng.lognormal(size=15), rng.lognormal(size=12)))
    return pd.DataFrame(counts, index=[f"place {letter}" for letter in "abcdefghijklmno"])


@pytest.mark.parametrize("noise", [unequal_counts, lambda seed: planted(strength=0, seed=seed)])
def test_noise_is_called_noise(noise):
    studies = [
        partita.cluster_variables(noise(seed), permutations=19, no_store=True) for seed in range(8)
    ]
    verdicts = [study.experiment.conclusion.details["evidence"] for study in studies]
    assert verdicts.count("none") >= 6
    assert "no evidence of clusters" in studies[verdicts.index("none")].reasons[-1]


def planted_counts(seed):
    rng = np.random.default_rng(seed)
    taste = np.exp(rng.normal(size=(15, 3)) / 2)[:, np.arange(12) % 3]
    return (unequal_counts(seed) * taste).round().astype(int)


def test_clusters_are_found_among_counts_with_unequal_totals():
    for seed in range(3):
        study = partita.cluster_variables(planted_counts(seed), permutations=19, no_store=True)
        assert study.metrics["p_value"] == 0.05


@pytest.mark.parametrize("of", ["variables", "observations"])
def test_the_residual_stat_is_mann_whitneys_on_the_cosines_of_residuals(of):
    counts = planted_counts(0)
    study = partita.cluster_variables(counts, of=of, k=3, permutations=1, no_store=True)
    expected = stats.contingency.expected_freq(counts)
    residuals = ((counts - expected) / np.sqrt(expected)).to_numpy()
    alike = 1 - pdist(residuals.T if of == "variables" else residuals, "cosine")
    within = pdist(study.members[["cluster"]]) == 0
    u, couples = stats.mannwhitneyu(alike[within], alike[~within])[0], within.sum() * sum(~within)
    z = (u - couples / 2) / np.sqrt(couples * (len(alike) + 1) / 12)
    assert_allclose(study.metrics["residual_stat"], z)


def test_a_blank_cell_hardly_changes_the_analysis_of_a_frequency_table():
    counts = pd.read_csv(SUBJECTS, index_col=0)
    whole, blank = (
        partita.cluster_variables(each, permutations=19, no_store=True)
        for each in (counts, counts.mask(np.eye(*counts.shape) * np.arange(counts.shape[1]) == 2))
    )
    assert blank.clusters == whole.clusters
    assert blank.metrics["p_value"] == 0.05
    assert_allclose(blank.favour, whole.favour, rtol=0.1)


def test_the_null_is_the_best_of_all_criteria():
    def null(criteria):
        options = {"criterion": criteria, "permutations": 19, "no_store": True}
        return partita.cluster_variables(planted(), **options).answer.artifact("null_stat")

    assert_array_equal(null("sl,complete"), np.maximum(null("sl"), null("complete")))


@pytest.mark.parametrize("form", [np.array, lambda counts: counts.reset_index(names="id")])
def test_counts_keep_their_margins_when_affinity_is_asked_for(form):
    counts = form(unequal_counts(0))
    study = partita.cluster_variables(counts, coefficient="affinity", permutations=3, no_store=True)
    assert study.answer.artifact("null") == "margins"


@pytest.mark.parametrize("turn", [np.array, np.transpose])
def test_null_tables_keep_what_they_should(turn):
    counts, rng = turn(unequal_counts(1).to_numpy()), np.random.default_rng(0)
    drawn = significance.with_margins_kept(table_as_given(counts), rng).numbers()
    assert (drawn != counts).any()
    for axis in 0, 1:
        assert_array_equal(drawn.sum(axis), counts.sum(axis))
    gappy = np.where(rng.random(counts.shape) < 0.2, np.nan, counts)
    permuted = significance.with_columns_permuted(table_as_given(gappy), rng).numbers()
    assert_array_equal(np.isnan(permuted), np.isnan(gappy))
    assert_array_equal(np.sort(permuted, axis=0), np.sort(gappy, axis=0))


def test_a_few_strongly_linked_variables_are_not_called_noise():
    study = partita.cluster_variables(planted(groups=2, size=2, strength=2), **PUBLISHED)
    assert study.experiment.conclusion.details["evidence"] == "links only"


def test_a_table_too_large_to_test_by_default_says_so():
    study = partita.cluster_variables(planted(groups=10, size=160, rows=10), **PUBLISHED)
    assert "p_value" not in study.metrics
    assert "--permutations" in study.reasons[-1]


def test_links_that_beat_all_of_19_null_tables_are_not_called_noise():
    data = planted(groups=2, size=2, strength=2)
    study = partita.cluster_variables(data, permutations=19, **PUBLISHED)
    assert study.experiment.conclusion.details["evidence"] == "untested"


def test_every_criterion_gets_the_default_test():
    for name in installed_plugins().offered(Criterion):
        data = planted(groups=2, size=3, rows=30)
        assert partita.cluster_variables(data, criterion=name, no_store=True).metrics["p_value"]


def test_a_cut_that_joins_distinct_clusters_names_the_finer_level():
    def advice(**options):
        study = partita.cluster_variables(data, permutations=19, **PUBLISHED, **options)
        return study.k, [reason[-6:] for reason in study.reasons if "--k" in reason]

    data = planted(groups=6, size=4, strength=5)
    k, named = advice()
    assert k < 6
    assert named == ["--k 6."]
    assert advice(k=k) == (k, [])
    data = planted(groups=2, size=4, strength=5)
    assert advice() == (2, [])
