"""Finding an experiment by what one remembers of it, and opening it again."""

import shutil
from datetime import datetime, timedelta

import pandas as pd
import pytest

import partita
from partita import InputError
from tests import toy
from tests.store.release import EXAMPLES, write_survey

QUICK = {"columns": "q0..q4", "k": "1-2", "bootstrap": 0}


@pytest.fixture
def three(store, sql):
    """Experiment 1 has runs 1 and 2, experiment 2 has 2 and 3, and experiment 3 has 4."""
    toy.experiment(k="1-2", name="Pilot 50%")
    toy.experiment(k="2-3", name="Été")
    toy.experiment(k=4, name="final")
    sql("UPDATE experiment SET started = '2020-12-15 12:00:00.000000' WHERE id = 1")
    for experiment, run in {1: 2, 2: 3, 3: "NULL"}.items():
        sql(f"UPDATE experiment SET recommended = {run} WHERE id = {experiment}")
    store.tag(1, note="Figure 2 of the paper")
    store.tag(experiment=2, add="kept", note="ask Reviewer 2")
    return store


def test_filters_of_runs_and_of_experiments(three):
    n, today = toy.table().n, datetime.now().astimezone()
    cases = {
        f"n == {n}": ([1, 2, 3, 4], [1, 2, 3]),
        f"n > {n}": ([], []),
        "date == 2020-12-15": ([1, 2], [1]),
        "date <= '2020-12'": ([1, 2], [1]),
        "date < 2020-12": ([], []),
        "date > 2020": ([2, 3, 4], [2, 3]),
        "date != 2020": ([3, 4], [2, 3]),
        f"date >= {today - timedelta(1):%Y-%m-%d}": ([2, 3, 4], [2, 3]),
        "experiment == final": ([4], [3]),
        "name in ('final', 'Été')": ([2, 3, 4], [2, 3]),
        "experiment contains 'PILOT'": ([1, 2], [1]),
        "experiment contains '%'": ([1, 2], [1]),
        "name not contains 'l'": ([3], [2]),
        "note contains figure": ([1], [1]),
        "note contains 'reviewer'": ([2, 3], [2]),
        "note is null and tag is null": ([4], [1, 3]),
        "shape contains 'DD'": ([1, 3], [1, 2]),
        "recommended == true": ([2, 3], [1, 2]),
        "recommended == true and k == 2": ([2], [1]),
        "k == 1 and shape == even": ([], []),
        "id == 3 and status == done": ([3], [3]),
    }
    found = {w: (list(three.runs(w)["id"]), list(three.experiments(w)["id"])) for w in cases}
    assert found == cases
    assert list(three.runs("recommended == true", experiment=2)["id"]) == [3]
    assert list(three.runs(sort="date", limit=1)["id"]) == [1]


def test_a_name_that_nothing_has_is_an_error(three, cli):
    toy.experiment(k=2, bootstrap=3)
    assert len(three.runs("stability > 0")) == 1
    with pytest.raises(InputError, match="No run of experiment 3 has 'stability'"):
        three.runs("stability > 0", experiment=3)
    three.delete(4)
    faults = {
        "stability > 0": "No run of this store",
        "nots contains x": "Did you mean 'note'",
        "experiment == finall": "Did you mean 'final'",
        "date > '15.12.2020'": "Write a date as",
        "k contains 1": "holds numbers",
    }
    for where, words in faults.items():
        for listing in (three.runs, three.experiments):
            with pytest.raises(InputError, match=words):
                listing(where)


def test_the_commands_take_the_filters(three, cli, cli_json):
    found = cli_json("experiments", "--where", "tag == kept")["experiments"]
    assert [each["id"] for each in found] == [2]
    cli("runs", "--where", "n > 0 and date > 2020 and recommended == true", "--sort", "-date")


def test_evidence_is_that_of_classes_trees_and_sweeps(store):
    write_survey()
    classes = partita.select_classes("survey.csv", **QUICK)
    tree = partita.sweep(analysis="tree", data=EXAMPLES / "subjects.csv", criterion="avl")
    word = tree.experiment.conclusion.details["parts"][0]["details"]["evidence"]
    assert list(store.runs("evidence == classes")["id"]) == [classes.recommended.id]
    assert list(store.runs(f"evidence == '{word}'")["id"]) == [tree.recommended.id]
    assert list(store.experiments(f"evidence == '{word}'")["id"]) == [2]


def test_rows_by_a_part_of_a_word():
    frame = pd.DataFrame({"a": [1, 2, 3, 4], "b": [2, 1, 4, 3], "c": ["North", "x", "north", None]})
    assert partita.read_table(frame, columns="a,b", where="c contains NOR").n == 2


def _saved(frame):
    frame.to_csv("saved.csv", index=False)
    return "saved.csv"


def _panel(design):
    return _saved(partita.simulate(design, n=120, seed=1).data)


ANALYSES = {
    "classes": lambda: partita.select_classes("survey.csv", **QUICK),
    "tree": lambda: partita.cluster_variables("subjects.csv", permutations=0),
    "multilevel": lambda: partita.select_classes(
        pd.read_csv("survey.csv").assign(school=[*range(12)] * 10).pipe(_saved),
        **QUICK,
        group="school",
        group_classes="1-2",
    ),
    "table": lambda: partita.analyse_table("survey.csv", columns="q0,q1"),
    "sweep": lambda: partita.sweep(analysis="tree", data="subjects.csv", permutations=0),
    "simulation": lambda: partita.sweep(
        k="1-2", bootstrap=0, simulate={"design": "classes", "k": 2, "n": 80, "replications": 2}
    ),
    "transitions": lambda: partita.select_transitions(
        _panel("transitions"), id="id", time="wave", k=2, bootstrap=0, starts=8
    ),
    "trajectories": lambda: partita.select_trajectories(
        _panel("trajectories"), id="id", time="time", k=2, bootstrap=0, starts=8, random="none"
    ),
}


@pytest.mark.parametrize("analysis", ANALYSES)
def test_a_study_opens_as_the_object_that_made_it(analysis):
    write_survey()
    shutil.copy(EXAMPLES / "subjects.csv", ".")
    made = ANALYSES[analysis]()
    again = partita.Store().study(made.experiment.id)
    assert type(again) is type(made)
    assert (repr(again), again.plots) == (repr(made), made.plots)
    pd.testing.assert_frame_equal(again.table, made.table)


def test_a_study_of_data_in_memory_lacks_only_the_rows():
    write_survey()
    frame = pd.read_csv("survey.csv")
    made, store = partita.select_classes(frame, **QUICK), partita.Store()
    bare = store.study()
    pd.testing.assert_frame_equal(bare.recommended.profiles, made.recommended.profiles)
    assert bare.plot("profiles") is not None
    with pytest.raises(InputError, match=r"came from memory.*data="):
        _ = bare.recommended.posteriors
    whole = store.study(1, data=frame).recommended.rename(["a", "b"])
    assert whole.posteriors.to_numpy() == pytest.approx(made.recommended.posteriors.to_numpy())
    assert store.class_names(whole.id) == {1: "a", 2: "b"}
    with pytest.raises(InputError, match="have changed"):
        store.study(1, data=frame[1:])
    tree = partita.cluster_variables(frame[["q0", "q1", "age", "score"]], permutations=0)
    assert store.study().clusters == tree.clusters


def test_a_recommendation_names_the_model_that_won():
    write_survey()
    one, two = (
        repr(partita.select_classes("survey.csv", model=models, **QUICK)).splitlines()[0]
        for models in ("categorical", "categorical,mixed")
    )
    assert one.endswith("2 classes")
    assert two.endswith("2 classes of the categorical model")


def test_a_trees_answer_prints_its_clusters_and_no_data():
    study = partita.cluster_variables(EXAMPLES / "subjects.csv", criterion="avl", permutations=0)
    head, *lines = str(study.answer).splitlines()
    assert head == "Run 1: 3 clusters of variables"
    assert all(
        name in line for line, each in zip(lines, study.clusters, strict=True) for name in each
    )


def test_a_comparison_of_many_runs_keeps_its_headers_whole():
    toy.experiment(k="1-30")
    parameters = repr(partita.compare(*range(1, 31))).partition("Metrics")[0]
    assert all(f"run {number}" in parameters for number in range(1, 31))
    assert "differs in" in parameters
