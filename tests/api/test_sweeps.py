import contextlib
import sqlite3
import struct
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import partita
from partita import InputError, Store
from partita.core.experiment.plan import plan_class
from partita.core.reading import ReadOptions

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SUBJECTS = EXAMPLES / "subjects.csv"
TREES = {"analysis": "tree", "data": SUBJECTS, "criterion": "vl", "permutations": 0}


def written(text, name="study.toml", **how):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, **how)
    return name


def answers(rows=60):
    """Two clear classes, and an identifier."""
    words = ["agree", "disagree"]
    items = {f"q{j}": [words[(i % 2) ^ (i % 7 == j)] for i in range(rows)] for j in range(5)}
    return pd.DataFrame({"id": [f"person-{i:04d}" for i in range(rows)], **items})


def test_a_study_file_gives_the_runs_that_the_options_give(cli_json):
    study = written(
        f"analysis = 'tree'\r\ndata = '{SUBJECTS}'\r\ncriterion = 'vl'\r\npermutations = 0\r\n"
        "[set]\r\nepsilon = '0:1:0.5'\r\nxi = [0.5, 1]\r\n",
        encoding="utf-8-sig",
    )
    swept = cli_json("sweep", study, "--no-store")
    words = "--criterion vl --permutations 0 --set epsilon=0:1:0.5 --set xi=0.5,1 --no-store"
    asked = cli_json("tree", SUBJECTS, *words.split())
    assert len(swept["runs"]) == 6
    for key in ("runs", "n", "recommended", "robustness"):
        assert swept[key] == asked[key]
    assert swept["robustness"][0]["ranking"][0]["run"] == swept["recommended"]


def test_the_corners_of_the_grid_are_the_named_criteria():
    grid = partita.sweep(TREES, set={"epsilon": [0, 1], "xi": [0.5, 1]}).experiment.runs
    named = partita.sweep(TREES, criterion="sl,avb,avl").experiment.runs
    for point, run in zip(grid[1:], named, strict=True):
        assert point.own.artifacts["linkage"] == pytest.approx(run.own.artifacts["linkage"])


def test_a_dry_run_counts_and_a_wider_grid_does_only_the_rest(cli):
    assert partita.sweep(TREES, set={"epsilon": "0:1:0.25"}, dry_run=True).to_do == 5
    assert list(Path().iterdir()) == []
    first = partita.sweep(TREES, set={"epsilon": "0,1"}).table
    forecast = partita.sweep(TREES, set={"epsilon": "0:1:0.25"}, dry_run=True)
    assert (forecast.runs, forecast.stored, forecast.to_do) == (5, 2, 3)
    wider = partita.sweep(TREES, set={"epsilon": "0:1:0.25"}).table
    assert wider["seconds"][[0, 4]].tolist() == first["seconds"].tolist()
    assert "121 runs" in cli("sweep", EXAMPLES / "study.toml", "--dry-run").stdout


def test_several_data_sets_have_their_own_options_and_answers(cli):
    study = written(
        "analysis = 'classes'\nk = '1-2'\nbootstrap = 0\nstore = 'kept.db'\nid = 'id'\n"
        "[[data]]\nfile = 'a.csv'\n[[data]]\nfile = 'b.csv'\nexclude = 'q0'\nseed = '0-1'\n",
        "folder/study.toml",
    )
    answers().to_csv("folder/a.csv", index=False)
    answers(80).to_csv("folder/b.csv", index=False)
    done = partita.sweep(study)
    sizes = [(a.dataset.n, len(a.dataset.variables), len(a.ranking)) for a in done.answers]
    assert sizes == [(60, 5, 2), (80, 4, 4)]
    assert done.ranking.groupby("data")["k"].first().tolist() == [2, 2]
    assert "b.csv" in repr(done)
    assert Store("folder/kept.db").experiment().conclusion == done.experiment.conclusion
    shown = cli("show", "--store", "folder/kept.db").stdout
    assert shown.endswith(cli("sweep", study).stdout.partition("\n")[2])
    assert "Robustness on b.csv: 4 runs over k and seed" in shown


def test_a_table_and_its_similarities_are_made_once():
    plugin = written(
        "import dataclasses, numpy as np, partita\n"
        "@dataclasses.dataclass(frozen=True)\nclass Counted(partita.Coefficient):\n"
        "    name = 'counted'\n    def matrix(self, table):\n"
        "        with open('calls', 'a') as log: log.write('x' * (len(table.columns) > 2))\n"
        "        return np.corrcoef(table.numbers().T)\n"
        "@partita.hookimpl\ndef partita_coefficients(): return [Counted]\n",
        "counted.py",
    )
    study = TREES | {"coefficient": "counted", "plugin": plugin, "no_store": True}
    calls = []
    for data in ([SUBJECTS], [{"file": SUBJECTS, "set": {"xi": xi}} for xi in ("0:0.5:0.1", 1)]):
        partita.sweep(**study | {"data": data})
        calls.append(len(Path("calls").read_text()))
        Path("calls").unlink()
    # Calls on two columns are not counted: each tree makes those to find reversed items.
    assert calls[1] == calls[0] > 0


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("critrion = 'vl'", "Did you mean 'criterion'"),
        ("criterion = 'avll'", "Did you mean 'avl'"),
        ("epsilon = 0.5", r"under \[set\]"),
        ("criterion = 'vl'\n[set]\nepsilom = 1", "Did you mean 'epsilon'"),
        ("criterion = 'vl'\n[set]\nepsilon = '0:2:1'", "between 0 and 1"),
        ("[set]\nepsilon = 0:1:0.1", "line 4"),
        ("[sett]\nepsilon = 1", "Did you mean 'set'"),
        ("jobs = 'all'", "whole number"),
        ("k = 99", "k is 99"),
    ],
)
def test_a_faulty_study_is_refused_before_anything_is_stored(line, words):
    with pytest.raises(InputError, match=words):
        partita.sweep(written(f"analysis = 'tree'\ndata = '{SUBJECTS}'\n{line}\n"))
    assert not Path("partita.db").exists()


def test_a_missing_key_or_file_is_named(cli):
    assert "'data' by 'date'" in cli("sweep", written("date = 'x'"), status=2).stderr
    assert "Cannot read" in cli("sweep", "none.toml", status=2).stderr
    assert "not valid TOML" in cli("sweep", SUBJECTS, status=2).stderr
    with pytest.raises(InputError, match=r"Data set 2 \(none.csv\)"):
        partita.sweep(TREES, data=[SUBJECTS, "none.csv"])


@pytest.mark.parametrize("analysis", ["classes", "tree", "table"])
def test_any_value_of_any_key_gives_a_study_or_an_input_error(analysis):
    answers(20).to_csv("a.csv", index=False)
    keys = list(plan_class(analysis).declared)
    if analysis == "classes":
        keys += ReadOptions.declared
        keys += ["data", "analysis", "name", "plugin", "store", "jobs"]
    values = ["-1", "nan", "true", "'x'", "''", "[]", "[1, 'a']", "[[1]]", "{a = 1}", "2020-01-01"]
    faults, accepted = [], set()
    for key, value in ((key, value) for key in keys for value in values):
        lines = {"analysis": f"'{analysis}'", "data": "'a.csv'", "columns": "'q0..q2'", key: value}
        study = written("".join(f"{name} = {text}\n" for name, text in lines.items()))
        try:
            with contextlib.suppress(InputError):
                assert partita.sweep(study, dry_run=True).runs > 0
                accepted.add((key, value))
        except Exception as error:
            faults.append(f"{key} = {value}: {error!r}")
    assert not faults, "\n".join(faults)
    sound = {"classes": ("name", "'x'"), "tree": ("criterion", "[]"), "table": ("search", "true")}
    assert sound[analysis] in accepted
    assert not accepted & {(key, value) for key in ("k", "seed", "data") for value in ("-1", "'x'")}


def test_the_store_holds_no_answer_or_identifier():
    frame = answers().assign(income=[41234.56789 + 17.001 * i**1.1 for i in range(60)])
    frame["weight"] = np.random.default_rng(0).uniform(1, 2, 60)
    frame.to_csv("a.csv", index=False)
    classes = {"analysis": "classes", "k": "1-2", "columns": "q0..q4", "bootstrap": 2}
    entries = [
        classes | {"covariates": "income", "blrt": 2},
        classes | {"outcomes": "income", "survey_weight": "weight"},
        {"analysis": "table", "columns": "q0..q2"},
        {"analysis": "tree", "of": "observations", "criterion": "average", "permutations": 0},
        {"analysis": "tree", "criterion": "average", "permutations": 0},
    ]
    done = partita.sweep(data=[{"file": "a.csv", **each} for each in entries], id="id")
    assert done.experiment.status == "done"
    with contextlib.closing(sqlite3.connect("partita.db")) as connection:
        packed = connection.execute("SELECT content FROM artifact WHERE format = 'npy+zlib'")
        content = Path("partita.db").read_bytes() + b"".join(zlib.decompress(c) for (c,) in packed)
    assert b"income" in content
    secrets = [name.encode() for name in frame["id"]]
    for value in (*frame["income"], *frame["weight"]):
        secrets += [str(value)[:9].encode(), *(struct.pack(f"{o}d", value) for o in "<>")]
    for column in done.tables[0].columns:
        secrets += [column.values.astype(kind).tobytes() for kind in ("i1", "i4", "i8", "f8")]
    assert [secret for secret in secrets if secret in content] == []


def test_a_sweep_of_contingency_tables_ranks_the_models_of_each_table(cli):
    answers().to_csv("a.csv", index=False)
    study = written(
        "analysis = 'table'\n[[data]]\nfile = 'a.csv'\nmodel = ['q0 + q1', 'q0*q1']\n"
        "[[data]]\nfile = 'a.csv'\nmodel = 'q0*q1 + q2'\n"
    )
    two_ways, three_ways = partita.sweep(study).answers
    assert ["*" in each.params["model"] for each in two_ways.ranking] == [True, False]
    assert (len(three_ways.ranking), three_ways.consensus) == (1, None)
    assert "Models, by BIC" in cli("sweep", study).stdout
    assert partita.rerun(experiment=1).reproduced


def test_entries_on_one_table_are_ranked_together(cli):
    answers().to_csv("a.csv", index=False)
    entry = "[[data]]\nfile = 'a.csv'\nmodel = '{}'\n"
    study = written("analysis = 'table'\n" + entry.format("q0 + q1") + entry.format("q0*q1"))
    assert cli("sweep", study).stdout.count("Robustness on a.csv: 2 runs over model") == 1


def test_a_density_and_a_probability_are_not_ranked_by_likelihood():
    ratings = np.random.default_rng(0).integers(1, 6, (80, 3))
    study = {"analysis": "classes", "data": ratings, "k": 1, "bootstrap": 0}
    assert "bic" in partita.sweep(study, model="categorical", seed="0-1").answers[0].judges
    [answer] = partita.sweep(study, model="categorical,gaussian").answers
    assert "bic" not in answer.judges
    assert "BIC does not rank" in answer.notes[0]


def test_stored_results_print_in_a_few_lines():
    partita.sweep(analysis="tree", data=SUBJECTS, criterion="vl", set={"epsilon": "0,1"})
    experiment, run = partita.Store().experiment(), partita.Store().run(1)
    [answer] = partita.robustness(experiment)
    assert "(done), 2 runs on 1 table; run 1 is put forward" in repr(experiment)
    assert repr(run).startswith("Run 1: tree, done\ncoefficient=affinity criterion=vl epsilon=0 ")
    assert "3 clusters, 3 of them found in every run" in repr(answer)
    assert all(len(repr(each)) < 1000 for each in (experiment, run, answer))


def test_a_result_in_place_of_an_id_or_an_experiment_is_named_as_such():
    tree = partita.cluster_variables(SUBJECTS, criterion="avl", permutations=0)
    with pytest.raises(partita.InputError, match=r"not by a TreeStudy\. .*\.run\.id"):
        partita.compare(tree, tree.run.id)
    with pytest.raises(partita.InputError, match="takes an experiment"):
        partita.robustness(tree)


def test_the_consensus_has_the_numbers_and_names_of_the_recommended_classes(cli):
    frame = answers(90).drop(columns="id")
    frame = pd.concat([frame, frame[1::2]])  # so that the first row is in the second class
    found = partita.select_classes(frame, k="1-3", seed="0-1", bootstrap=0)
    consensus = partita.robustness(found.experiment)[0].consensus
    labels = found.experiment.recommended.own.artifacts["partition"]
    assert labels[0] == 1
    assert consensus.partition.tolist() == labels.tolist()
    assert (len(consensus.runs), consensus.k, consensus.everywhere) == (2, (2,), (0, 1))
    cli("name", consensus.reference, "Many", "Few")
    shown = " ".join(cli("show", "--robustness").stdout.split())
    assert "2 runs with k = 2; runs with another k are left out" in shown
    assert "these runs: clusters Many and Few" in shown


def test_trees_are_not_pooled_over_the_k_that_were_asked_for():
    done = partita.sweep(TREES, k="3,5", set={"epsilon": "0,1"})
    consensus = done.answers[0].consensus
    assert (len(consensus.runs), consensus.k) == (2, (3,))
    assert consensus.partition.tolist() == done.recommended.own.artifacts["partition"].tolist()


@pytest.mark.parametrize(
    ("study", "reason"),
    [
        ({"analysis": "classes", "k": "1-3", "seed": "0-1", "bootstrap": 0}, "a single class"),
        ({"analysis": "classes", "k": 3, "seed": "0-1", "bootstrap": 5}, "do not hold"),
        ({"analysis": "tree", "criterion": "sl,avl"}, "a single cluster"),
        ({"analysis": "tree", "criterion": "sl,avl", "choose_by": "stat"}, "no evidence"),
    ],
)
def test_noise_has_no_consensus(study, reason, cli, cli_json):
    noise = np.random.default_rng(0).integers(1, 4, (200, 6))
    [answer] = partita.sweep(study, data=noise).answers
    assert answer.consensus is None
    assert reason in answer.notes[-1]
    assert cli_json("show")["robustness"][0]["consensus"] is None
    assert "Consensus" not in cli("show").stdout
