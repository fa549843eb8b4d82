import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from rich.cells import cell_len

import partita
from tests.trees import SUBJECTS, merged_sets, planted

QUICK = "--permutations", 0


@pytest.fixture
def items():
    data = planted(size=3)
    data.assign(a1=-data.a1).to_csv("items.csv", index=False)
    return "items.csv"


def test_the_default_answer_has_each_of_its_parts(cli):
    shown = cli("tree", SUBJECTS).stdout
    for part in "Coefficient: affinity", "▼", "Levels", "favoured by", "Merging", "ARI", "p = 0.0":
        assert part in shown
    assert "Biology, Chemistry, Computing, Mathematics and Physics" in shown
    assert "Levels" in cli("show", 1).stdout


def test_the_dendrogram_is_drawn_as_the_linkage_says(cli):
    rows = [[1, 0.9, 0.1, 0.1], [0.9, 1, 0.1, 0.1], [0.1, 0.1, 1, -0.5], [0.1, 0.1, -0.5, 1]]
    pd.DataFrame(rows, [*"abcd"], [*"abcd"]).to_csv("r.csv")
    lines = cli("tree", "r.csv", "--matrix", "--criterion", "average").stdout.splitlines()
    assert lines[0] == "2 clusters of variables"
    assert lines[lines.index("") + 1 :][:6] == [
        "      k         2",
        "                ▼",
        "1 a     ────┬───────┐",
        "  b     ────┘       │",
        "2 c     ────────┬───┘",
        "  d (−) ────────┘",
    ]


@pytest.mark.parametrize("size", [1, 16, 70])
def test_any_tree_fits_80_columns_and_shows_names_as_typed(cli, size):
    data = planted(size=size, rows=40).add_suffix(" très longue question 漢字 " * 2)
    data.rename(columns={data.columns[0]: "[bold]x"}).to_csv("long.csv", index=False)
    shown = cli(
        "tree", "long.csv", "--bootstrap", 2, "--permutations", 2, "--criterion", "avb,median"
    ).stdout
    assert "[bold]x" in shown
    assert max(map(cell_len, shown.splitlines())) <= 80


def test_json_has_the_fixed_shape(cli_json, items):
    document = cli_json("tree", items, "--criterion", "avb,ward", "--k", 3, "--bootstrap", 5)
    run = next(run for run in document["runs"] if run["id"] == document["recommended"])
    assert run["metrics"].keys() >= {"k", "stat", "sd", "cophenetic", "p_value", "stability_ari"}
    assert sorted(run["clusters"]) == [[f"{group}{at}" for at in range(3)] for group in "abc"]
    assert np.shape(run["linkage"]) == (8, 4) == (len(run["au"]), 4)
    assert [level["k"] for level in run["levels"]] == [*range(8, 0, -1)]
    assert run["levels"][0].keys() >= {"k", "l", "stat", "dif", "sd"}
    assert [member["variable"] for member in run["members"] if member["reversed"]] == ["a1"]


def test_rows_that_favour_a_cluster_are_printed_but_never_stored(cli_json):
    favour = cli_json("tree", SUBJECTS, *QUICK)["favour"]
    assert favour[0][0]["name"] == "Lakeland"
    assert b"Lakeland" not in Path("partita.db").read_bytes()


def test_members_are_listed_with_their_links(cli, items):
    shown = cli("tree", items, *QUICK, "--k", 3, "--members").stdout
    a0 = partita.cluster_variables(items, k=3, permutations=0).members.loc["a0"]
    row = f"a0 {a0.cluster} {a0.own_link:.3f} {a0.nearest_cluster} {a0.nearest_link:.3f}"
    assert row in " ".join(shown.split())


def test_exports(cli, items):
    cli(
        "tree",
        items,
        *QUICK,
        "--k",
        3,
        "--export",
        "m.csv",
        "--export",
        "t.nwk",
        "--export-scores",
        "s.csv",
    )
    study = partita.cluster_variables(items, k=3, permutations=0)
    members = pd.read_csv("m.csv").groupby("cluster").variable.agg(list)
    assert list(members) == study.clusters
    assert sorted(members) == [[f"{group}{at}" for at in range(3)] for group in "abc"]
    assert Path("t.nwk").read_text().strip() == study.newick
    assert_allclose(pd.read_csv("s.csv", index_col=0), study.scores)


@pytest.mark.parametrize("rule", ["avl", "ward", "fisher", "homogeneity"])
def test_steps_show_the_trees_own_numbers(cli, items, rule):
    shown = " ".join(cli("tree", items, *QUICK, "--criterion", rule, "--steps").stdout.split())
    study = partita.cluster_variables(items, criterion=rule, permutations=0)
    for merge, tail in enumerate(study.levels.l, 1):
        assert f"join at {tail:#.3g}, making #{merge}" in shown


@pytest.mark.parametrize("columns", ["a0,a1", "a0,a1,b0"])
def test_two_and_three_variables_work(cli, cli_json, items, columns):
    words = "tree", items, "--columns", columns, "--bootstrap", 3
    shown = cli(*words, "--steps").stdout
    assert ("In no cluster firmly: b0" in shown) == ("b0" in columns)
    assert cli_json(*words)["runs"][0]["clusters"] == [columns.split(",")]
    assert cli_json(*words, "--choose-by", "stat")["runs"][0]["clusters"][0] == ["a0", "a1"]


def test_a_ready_matrix_gives_the_tree_of_its_data(cli_json, items):
    pd.read_csv(items).corr().where(np.tri(9) > 0).to_csv("lower.csv")
    options = "--criterion", "avb,homogeneity", "--scale", "local,raw", "--choose-by", "stat"
    ready = cli_json("tree", "lower.csv", "--matrix", "--n", 200, *options)["runs"]
    for ours, theirs in zip(ready, cli_json("tree", items, *options, *QUICK)["runs"], strict=True):
        assert_allclose(ours["linkage"], theirs["linkage"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--criterion avb --scale raw", "needs probabilities"),
        ("--criterion homogeneity --scale global", "raw scale only"),
        ("--criterion avb --scale global,raw", "None of the criteria works on the raw"),
        ("--criterion averge", "Did you mean 'average'"),
        ("--scale globl", "Did you mean 'global'"),
        ("--of rows", "observations"),
        ("--coefficient affinity", "negative values"),
        ("--criterion vl --set epsilon=2", "between 0 and 1"),
        ("--criterion vl --set epsilom=1", "Did you mean 'epsilon'"),
        ("--set epsilon=1 --set beta=-0.25", "out of [0, 1]"),
        ("--set delta=-0.9", "fall to 0 or below"),
        ("--k 10", "only 9 variables"),
        ("--columns a0", "at least 2 variables"),
        ("--n 50", "Add --matrix"),
        ("--bootstrap -1", "bootstrap must be"),
        ("--groups a0", "column of categories"),
        ("--export items.csv", "one of the inputs"),
        ("--export-scores nowhere/s.csv", "no folder"),
    ],
)
def test_bad_input_names_the_cause_and_stores_nothing(cli, items, words, message):
    assert message in " ".join(cli("tree", items, *words.split(), status=2).output.split())
    assert not Path("partita.db").exists()


def test_too_few_shared_rows_are_refused(cli):
    data = planted(size=1, rows=20)
    data.assign(a0=data.a0[:10], b0=data.b0[9:]).to_csv("gaps.csv", index=False)
    assert "only 1 row" in cli("tree", "gaps.csv", status=2).output


def test_more_variables_than_the_limit_are_refused():
    wide = np.random.default_rng(0).random((3, 2001))
    with pytest.raises(partita.InputError, match="2,000 at most"):
        partita.cluster_variables(wide, criterion="homogeneity")


AVERAGE = "--id id --coefficient pearson --criterion average"


@pytest.mark.parametrize(
    ("file", "words", "named"),
    [
        ("tree_clean.csv", AVERAGE, ""),
        ("tree_constant_column.csv", AVERAGE, "wave"),
        ("tree_missing_cells.csv", AVERAGE, ""),
        ("tree_table_with_totals.csv", "--criterion average", "Total"),
        (
            "tree_strong_correlations.csv",
            "--coefficient pearson --criterion single --scale local",
            "",
        ),
        ("tree_strong_correlations.csv", "--coefficient pearson --criterion sl --scale local", ""),
    ],
)
def test_awkward_files(shared, cli_json, file, words, named):
    cases = json.loads((shared / "inputs" / "expected.json").read_text())
    merges = next(case for case in cases if case["file"] == file)["expected"]["merges"]
    document = cli_json("tree", shared / "inputs" / file, *words.split(), *QUICK)
    run = document["runs"][0]
    found = [sorted(frozenset.union(*pair)) for pair in merged_sets(run["linkage"], run["labels"])]
    assert found == [merge["members"] for merge in merges]
    assert named in " ".join(document["notes"])
    if "average" in words:
        similarities = [merge["similarity"] for merge in merges]
        assert_allclose(1 - np.array(run["linkage"])[:, 2], similarities, atol=1e-6)


def test_the_big_five_come_back_as_published_figures_say(shared, cli_json):
    from sklearn.metrics import adjusted_rand_score

    options = "--columns", "A1..O5", "--k", 5, "--choose-by", "stat"
    runs = cli_json("tree", shared / "data" / "bfi.csv", *options, *QUICK)["runs"]
    scores = []
    for run in runs:
        pairs = [(name[0], at) for at, names in enumerate(run["clusters"]) for name in names]
        scores.append(adjusted_rand_score(*zip(*pairs, strict=True)))
    assert_allclose(scores, [0.02, 0.51, 0.51, 0.75, 0.89], atol=0.006)
