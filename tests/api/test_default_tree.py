"""What the default tree answers, and the options that choose its cut and judge it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

import partita
from partita.report.reproduction import repeating
from tests.trees import items

SCALES = Path(__file__).parents[3] / "shared" / "data" / "scales"
PLUGIN = """
from dataclasses import dataclass
import numpy as np
import partita

@dataclass(frozen=True)
class NearFour(partita.Index):
    name, better, by_default = "near_four", "lower", False
    def of_tree(self, tree):
        return partita.Score(levels=np.abs(np.arange(1, tree.leaves) - 4) + 0.25)

@dataclass(frozen=True)
class NearFive(partita.Index):
    name, better, by_default = "near_five", "higher", False
    def of_tree(self, tree):
        return -abs(len(set(tree.labels)) - 5)

@partita.hookimpl
def partita_indices():
    return [NearFour, NearFive]
"""


def tree(data, **options):
    return partita.cluster_variables(data, **{"no_store": True, "permutations": 19, **options})


def evidence(study):
    return study.experiment.conclusion.details["evidence"]


def scales_in(clusters):
    return sorted("".join(sorted({name[0] for name in cluster})) for cluster in clusters)


def species(seed=0, sites=40):
    rng = np.random.default_rng(seed)
    at_home = np.equal.outer(np.arange(sites) % 4, np.arange(16) // 4)
    means = 12 * at_home * np.outer(rng.lognormal(0, 0.7, sites), rng.lognormal(0, 0.7, 16))
    return pd.DataFrame(rng.poisson(means), columns=[f"{g}{at}" for g in "abcd" for at in range(4)])


@pytest.mark.parametrize("sizes", [[4, 6], [5, 4, 7, 4, 5], [4] * 12])
def test_correlated_scales_are_found_whatever_the_order_of_the_columns(sizes):
    frame = items(0, sizes, alike=0.6, n=800)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.05)
    for each in frame, frame.iloc[:, ::-1]:
        study = tree(each)
        assert scales_in(study.clusters) == sorted({name[0] for name in frame})
        assert (evidence(study), study.second_level) == ("clusters", [])
        assert {"stat", "sd", "significant", "quality"} <= set(study.levels)


def test_one_factor_is_one_scale_wherever_it_is_cut():
    frame = items(0, [14])
    study = tree(frame)
    assert (study.k, evidence(study), study.second_level) == (1, "one scale", [])
    assert repr(study).startswith("One scale of 14 variables")
    assert study.summary.typical[1] == study.members.loading.idxmax()
    assert study.members.reversed.sum() == 7
    for options in {"k": 3}, {"choose_by": "stat"}:
        cut = tree(frame, **options)
        assert (cut.k > 1, evidence(cut)) == (True, "one scale")


def test_noise_is_left_uncut():
    study = tree(np.random.default_rng(0).integers(1, 6, (300, 20)), permutations=None)
    assert (study.k, evidence(study)) == (1, "none")
    assert study.metrics["p_value"] > 0.05


def test_factors_that_are_nearly_one_are_facets_of_one_scale():
    study = tree(items(0, [6, 6], alike=0.85, n=3000))
    assert (study.k, evidence(study)) == (1, "one scale")
    assert study.metrics["factor_correlation"] == pytest.approx(0.85, abs=0.03)
    assert scales_in(study.second_level) == ["a", "b"]


def test_domains_and_facets_are_both_shown():
    alike = np.kron(np.eye(3), np.full((3, 3), 0.55)) + 0.45 * np.eye(9)
    study = tree(items(0, [4] * 9, alike=alike, n=1500))
    levels = sorted(map(scales_in, (study.clusters, study.second_level)), key=len)
    assert levels == [["abc", "def", "ghi"], list("abcdefghi")]
    assert "two good levels: 3 broad scales and 9 facets" in " ".join(study.reasons)


def test_items_of_no_scale_and_of_two_are_marked():
    frame = items(0, [5, 5, 5], n=1000)
    rng = np.random.default_rng(1)
    frame["stray"] = rng.integers(1, 6, 1000)
    both = frame[["a0", "a2", "a4", "b1", "b3"]] @ np.array([2, 2, 2, 3, 3]) / 12
    frame["both"] = (both + rng.normal(size=1000)).round().clip(1, 5)
    belongs = tree(frame, k=3).members.belongs
    assert belongs[belongs != "firmly"].to_dict() == {"stray": "loosely", "both": "to two"}


def test_a_cut_of_few_rows_is_called_unstable():
    reasons = [" ".join(tree(items(0, [5] * 4, alike=0.6, n=n), k=4).reasons) for n in (70, 900)]
    assert ["unstable" in each for each in reasons] == [True, False]


def test_a_close_call_is_named():
    alike = np.array([[1, 0.7, 0, 0], [0.7, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    study = tree(items(0, [5] * 4, alike=alike, n=1000))
    searched = dict(study.answer.artifact("searched"))
    close = [k for k in searched if k != study.k and searched[k] >= 0.97 * searched[study.k]]
    assert close
    said = f"close call: {close[0]:.0f} clusters reach a quality of {searched[close[0]]:.3f}"
    assert said in " ".join(study.reasons)
    assert "close call" not in " ".join(tree(items(0, [5] * 4, n=1000)).reasons)


def test_stat_gives_the_published_method():
    frame = items(0, [4, 4, 4, 4])
    study = tree(frame, choose_by="stat")
    named = tree(frame, coefficient="pearson", set={"absolute": True})
    assert study.run.key == named.run.key
    assert study.k == study.levels.stat.idxmax()
    assert study.metrics["stat"] == study.table.stat.max()


def test_a_tree_from_before_there_was_a_choice_is_repeated_by_stat():
    study = tree(items(0, [4, 4]), coefficient="pearson", criterion="sl", permutations=0)
    assert "choose_by" not in repeating(study._subject())
    del study.run.spec["fields"]["choose_by"]
    assert "choose_by='stat'" in repeating(study._subject())


@pytest.mark.parametrize(("index", "k"), [("near_four", 4), ("near_five", 5)])
def test_a_plugins_index_chooses_the_cut_and_is_shown_by_level(index, k, tmp_path):
    (file := tmp_path / "near.py").write_text(PLUGIN)
    study = tree(items(0, [4, 4, 4]), choose_by=index, plugin=file)
    assert set(study.table.k) == {k}
    assert study.metrics[index] == study.levels[index][k]
    assert index in repr(study).partition("Levels")[2].partition("Trees")[0]


def test_an_index_of_the_whole_tree_chooses_only_the_tree():
    study = tree(items(0, [4, 4, 4]), choose_by="cophenetic")
    assert study.metrics["cophenetic"] == pytest.approx(study.table.cophenetic.max())
    assert scales_in(study.clusters) == list("abc")


def test_the_silhouette_cuts_a_tree_of_observations():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(60, 3)) + rng.normal(0, 6, (5, 3)).repeat(12, axis=0)
    options = {"of": "observations", "coefficient": "euclidean", "criterion": "ward"}
    study = tree(rows, choose_by="asw", permutations=0, **options)
    assert study.k == max(range(2, 21), key=lambda k: silhouette_score(rows, study.cut(k)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"choose_by": "mantle"}, "Did you mean 'mantel'"),
        ({"choose_by": "bic"}, "does not score trees"),
        ({"choose_by": "l"}, "higher or lower"),
        ({"choose_by": "quality", "of": "observations"}, "ordered answers"),
        ({"choose_by": "sd", "index": "none", "k": 2}, "no best level"),
        ({"set": {"factors": 8}}, "fewer factors"),
        ({"truth": "key.csv", "of": "observations"}, "key of items"),
    ],
)
def test_what_cannot_choose_or_judge_is_refused(options, message):
    with pytest.raises(partita.InputError, match=message):
        tree(items(0, [4, 4]), **options)


def test_counts_and_abundances_are_known_without_row_names():
    for table in species(), species() * 0.37, species().assign(id=range(40)):
        study = tree(table)
        assert (study.run.params["coefficient"], scales_in(study.clusters)) == (
            "affinity",
            [*"abcd"],
        )
    assert (
        tree(species(), coefficient="affinity", criterion="avb").run.params.get("choose_by") is None
    )
    assert tree(species()).answer.artifact("null") == "margins"


def test_scores_and_sliders_are_not_taken_for_counts():
    rng = np.random.default_rng(0)
    sliders = rng.integers(0, 101, (200, 6)), (100 * rng.beta(0.6, 2, (400, 6))).round()
    for table in rng.normal(50, 12, (200, 6)).round(), *sliders, items(0, [6]) - 1:
        assert tree(table, permutations=0).run.params["coefficient"] == "loadings"


def test_values_that_could_be_either_are_asked_about():
    table = np.random.default_rng(0).negative_binomial(4, 0.2, (200, 6))
    with pytest.raises(partita.InputError, match=r"counts or scores.*affinity.*loadings"):
        tree(table)


@pytest.mark.parametrize("heading", ["item,scale\n", ""])
def test_a_key_gives_a_stored_metric(heading, tmp_path):
    key = {f"{scale}{at}": scale for scale in "abc" for at in range(4)} | {"a0": "b", "z9": "z"}
    del key["c3"]
    lines = "".join(f"{'-' if item == 'b1' else ''}{item},{key[item]}\n" for item in key)
    (tmp_path / "key.csv").write_text(heading + lines)
    items(0, [4, 4, 4]).to_csv(tmp_path / "items.csv", index=False)
    (file := tmp_path / "study.toml").write_text(
        'analysis = "tree"\ndata = "items.csv"\ntruth = "key.csv"\npermutations = 0'
    )
    partita.sweep(file, store=tmp_path / "runs.db")
    del key["z9"]
    expected = adjusted_rand_score(list(key.values()), [item[0] for item in key])
    stored = partita.Store(tmp_path / "runs.db").runs("criterion == 'average'")
    assert stored.truth_ari.tolist() == [pytest.approx(expected)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,scale\nx,1\ny,2\n", "scale of 0 variables"),
        ("item,scale\na0,1\na1,1\na0,2\n", "in both '1' and '2'"),
        ("item\na0\na1\n", "one column"),
        ("item,wording,factor\na0,x,1\na1,y,1\n", "none is called 'scale'"),
    ],
)
def test_a_faulty_key_is_refused(text, message, tmp_path):
    (file := tmp_path / "key.csv").write_text(text)
    with pytest.raises(partita.InputError, match=message):
        tree(items(0, [4, 4]), truth=file)


def test_the_estimator_finds_the_scales_too():
    frame = items(0, [4, 5, 4, 6], alike=0.6)
    assert scales_in(partita.VariableTree().fit(frame).clusters_) == list("abcd")
    assert partita.VariableTree().fit_transform(items(0, [9])).shape == (500, 1)
    model = partita.VariableTree(choose_by="mantel").fit(frame)
    assert model.k_ == model.levels_.mantel.idxmax()


@pytest.mark.skipif(not SCALES.exists(), reason="needs ../shared")
def test_published_scales_are_found():
    aris = {}
    for name, key in json.loads((SCALES / "keys.json").read_text()).items():
        truth = {item: scale for scale, names in key["scales"].items() for item in names}
        study = tree(SCALES / key["file"], columns=list(truth), permutations=0)
        aris[name] = adjusted_rand_score([truth[n] for n in study.labels], study.members.cluster)
    assert aris["bfi"] == 1
    assert np.mean(list(aris.values())) >= 0.82


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("loading", "verdict"), [(1, "one scale"), (0, "none")])
def test_three_items_are_never_two_clusters(loading, verdict, seed):
    rng = np.random.default_rng(seed)
    values = loading * rng.normal(size=(300, 1)) * [1, 1.5, -0.7] + rng.normal(size=(300, 3))
    study = tree(pd.DataFrame(values, columns=[*"abc"]))
    assert (evidence(study), study.recommended.k) == (verdict, 1)
    assert ("cannot tell one scale from two" in " ".join(study.reasons)) == bool(loading)
