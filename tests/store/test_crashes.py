import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from partita import Store
from tests import sweeping, toy


def results(experiment):
    return [toy.plain([run.key, run.params, run.outcome]) for run in experiment.runs]


def test_a_killed_sweep_loses_nothing_and_resumes(tmp_path):
    """The benchmarks do the same 50 times to a sweep of trees."""
    moments, saved = random.Random(0), tmp_path / "saved.txt"
    options = {"k": "1-150", "bootstrap": 2}
    saved.touch()
    for _ in range(8):
        gate = sweeping.processes.Barrier(2)
        child = sweeping.start("partita.db", gate, saved, **options)
        gate.wait()
        time.sleep(moments.uniform(0, 0.15))
        child.kill()
        child.join()
        assert "running" not in [each.status for each in Store().list_experiments()]
        keys = [key for key in saved.read_text().split() if len(key) == 64]
        assert len(keys) == len(set(keys)), "a run was computed twice"
        assert Store().statuses(keys) == dict.fromkeys(keys, "done")
    resumed = toy.experiment(**options)
    assert results(resumed) == results(toy.experiment(no_store=True, **options))
    assert Store().runs()["k"].tolist() == list(range(1, 151))
    with closing(sqlite3.connect("partita.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert not Path("partita.db-journal").exists()


def test_a_killed_sweep_is_interrupted_at_once(store, address, tmp_path):
    gate, saved = sweeping.processes.Barrier(1), tmp_path / "saved.txt"
    child = sweeping.start(address, gate, saved, k="1-1000")
    while child.is_alive() and not saved.exists():
        time.sleep(0.01)
    assert store.list_experiments()[0].status == "running"
    child.kill()
    child.join()
    assert store.list_experiments()[0].status == store.experiment().status == "interrupted"


def test_eight_processes_share_one_new_store(store, address, tmp_path):
    gate = sweeping.processes.Barrier(8)
    grids = [f"{first}-{first + 9}" for first in range(1, 41, 5)]
    children = [sweeping.start(address, gate, tmp_path / "saved", k=k, bootstrap=2) for k in grids]
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0] * 8
    assert store.runs(sort="k")["k"].tolist() == list(range(1, 46))
    stored = sorted(map(store.experiment, range(1, 9)), key=lambda each: each.settings["k"])
    alone = (toy.experiment(k=k, bootstrap=2, no_store=True) for k in grids)
    assert list(map(results, stored)) == list(map(results, alone))
