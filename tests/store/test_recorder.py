from dataclasses import replace

import numpy as np
import pytest

from partita.core.experiment.run import Experiment, Outcome, Run
from tests import toy


def begun(store):
    recorder, dataset = store.recorder(), toy.table().dataset
    blank = Experiment(id=0, name="x", analysis="toy", settings={}, datasets=(dataset,))
    return recorder, recorder.begin(blank)


def enrolled(recorder, experiment, params):
    fingerprint = toy.table().fingerprint
    run = Run(id=0, key="a", analysis="toy", fingerprint=fingerprint, params=params, spec={})
    return recorder.enrol(experiment, [run])[0]


def test_an_experiment_reads_back_equal(store):
    toy.failing.add(4)
    made = toy.experiment(k="1-5", seed="0,4294967295", bootstrap=3, name="é <b>'x'")
    assert made.status == "failed"
    assert toy.plain(store.experiment(made.id)) == toy.plain(made)
    assert toy.plain(store.experiment("é <b>'x'")) == toy.plain(made)
    assert [toy.plain(store.run(run.id)) for run in made.runs] == [*map(toy.plain, made.runs)]


def test_values_keep_their_types_and_order(store, sql):
    params = {"z": 1, "y": 1.0, "x": True, "w": "1", "v": None, "u": False, "t": "", "s": 0}
    outcome = Outcome(
        metrics={"z": np.int64(3), "a": np.float32(0.5), "df": 6**25, "m": np.nan, "tiny": 5e-324},
        levels={
            "b": np.array([0.1, np.nan, np.inf, -np.inf, -0.0, 1e22, 1 / 3]),
            "a": np.array([]),
        },
        artifacts={
            "labels": np.arange(5000, dtype=np.int16) % 3,
            "matrix": np.asfortranarray(np.random.default_rng(0).random((3, 4))),
            "flags": np.array([True]),
            "plain": {"z": [1, 2.0, None, "é"], "a": True},
        },
        undefined={"m": "No pairs."},
    )
    recorder, experiment = begun(store)
    run = replace(enrolled(recorder, experiment, params), status="done", own=outcome, seconds=0.1)
    recorder.save([run])
    assert toy.plain(store.run(run.id)) == toy.plain(run)
    assert toy.plain(store.runs().iloc[0]["df"]) == toy.plain(6**25)
    assert sql("SELECT value + 1 FROM metric WHERE name = 'z'") == [(4,)]
    [(form, size)] = sql("SELECT format, length(content) FROM artifact WHERE name = 'labels'")
    assert form == "npy+zlib"
    assert size < 1000


def test_levels_are_rows_to_plain_sql(store, sql):
    recorder, experiment = begun(store)
    levels = Outcome(metrics={"sd": 2}, levels={"sd": np.array([np.nan, 1, np.inf, 1e-300])})
    recorder.save([replace(enrolled(recorder, experiment, {}), status="done", own=levels)])
    found = sql("SELECT level, value / 4 FROM metric WHERE name = 'sd' ORDER BY level NULLS FIRST")
    assert found == [
        (None, 0.5),
        (1, None),
        (2, 0.25),
        (3, np.inf),
        (4, pytest.approx(2.5e-301, rel=1e-14, abs=0)),
    ]


def test_an_array_of_objects_is_not_pickled(store, sql):
    recorder, experiment = begun(store)
    odd = Outcome(artifacts={"a": np.array(["x", 1], object), "b": {np.int64(1): np.arange(2)}})
    recorder.save([replace(enrolled(recorder, experiment, {}), status="done", own=odd)])
    assert store.run(1).own.artifacts == {"a": ["x", 1], "b": {"1": [0, 1]}}
    assert sql("SELECT DISTINCT format FROM artifact") == [("json",)]


def test_each_key_is_computed_once(store):
    first = toy.experiment(k="1-3", bootstrap=2)
    toy.reset()
    again = toy.experiment(k="1-3", bootstrap=2)
    assert toy.computed == []
    assert toy.plain(again.runs) == toy.plain(first.runs)
    toy.experiment(k="3-4", bootstrap=9)
    assert sorted((spec.analysis, getattr(spec, "fit", spec).k) for spec in toy.computed) == [
        ("toy", 4),
        ("toy.stability", 3),
        ("toy.stability", 4),
    ]


def test_a_failure_is_kept_until_it_is_retried(store):
    toy.failing.add(2)
    assert [run.status for run in toy.experiment().runs] == ["done", "failed", "done", "done"]
    toy.reset()
    assert toy.experiment().runs[1].error.startswith("ZeroDivisionError: k is 2")
    assert toy.computed == []
    assert toy.experiment(retry_failed=True).status == "done"
    assert [spec.k for spec in toy.computed] == [2]
    assert (store.run(2).status, store.run(2).error) == ("done", "")


def test_of_two_processes_with_one_run_the_first_to_finish_is_kept(store):
    (one, first), (other, second) = begun(store), begun(store)
    run = enrolled(one, first, {"k": 1})
    assert enrolled(other, second, {"k": 1}).id == run.id
    one.save([replace(run, status="done", own=Outcome(metrics={"bic": 1.0}))])
    other.save([replace(run, status="done", own=Outcome(metrics={"bic": 2.0}))])
    other.save([replace(run, status="failed", error="Out of memory.")])
    assert (store.run(run.id).status, store.run(run.id).metrics) == ("done", {"bic": 1.0})


def test_an_experiment_shows_only_its_own_follow_ups(store):
    few, many, none = (toy.experiment(k=2, bootstrap=n) for n in (10, 50, 0))
    assert "stability" not in none.runs[0].metrics
    assert "stability" not in store.experiment(none.id).runs[0].metrics
    assert store.experiment(few.id).runs[0].metrics["stability"] == pytest.approx(0.104)
    assert store.run(1).metrics["stability"] == pytest.approx(0.504)
    assert store.runs()["stability"].tolist() == pytest.approx([0.504])
    assert store.levels(experiment=few.id)["stability"].tolist() == pytest.approx([0.104] * 2)
    assert len(store.runs("stability > 0.3")) == 1
    assert len(store.runs("stability > 0.3", experiment=many.id)) == 1
    assert len(store.runs("stability > 0.3", experiment=few.id)) == 0
    assert len(store.runs("stability < 0.3")) == 0


def test_an_experiment_keeps_its_own_description_of_the_same_data(store):
    tables = [
        toy.table(origin=f"/data/{name}", reading={"missing": [name]}, notes=(name,))
        for name in ("a.csv", "b.sav")
    ]
    made = [toy.experiment(table) for table in tables]
    assert [store.experiment(each.id).datasets for each in made] == [(t.dataset,) for t in tables]
    assert store.dataset(store.run(1)).origin == "/data/b.sav"
    assert set(store.runs("data == 'a.csv'", experiment=1)["data"]) == {"a.csv"}


def test_a_file_name_that_is_not_unicode_is_stored(store):
    toy.experiment(toy.table(origin="/data/caf\udce9.csv"), name="a\udce9b")
    assert store.experiment().datasets[0].origin.startswith("/data/caf")
