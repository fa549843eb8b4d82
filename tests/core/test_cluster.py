import os
import socket
from pathlib import Path

import numpy as np
import pytest

import partita
from partita import InputError
from tests import toy
from tests.api import test_simulation_studies as studies
from tests.api.test_sweeps import SUBJECTS, TREES, answers

PLUGIN = """
import dataclasses, os, pathlib, numpy as np, partita

@dataclasses.dataclass(frozen=True)
class Overlap(partita.Coefficient):
    name = "overlap"
    power: float = 1.0

    def matrix(self, table):
        if self.power == 0:
            raise ArithmeticError("no power")
        fuse = pathlib.Path(FUSE)
        if self.power == 3 and os.getpid() != COORDINATOR and fuse.exists():
            fuse.unlink()
            os._exit(1)
        shares = table.numbers() / table.numbers().sum(axis=0)
        return np.minimum(shares[:, :, None], shares[:, None]).sum(axis=0) ** self.power

@partita.hookimpl
def partita_coefficients():
    return [Overlap]
"""


@pytest.fixture
def scheduler():
    if not (address := os.environ.get("PARTITA_TEST_SCHEDULER")):
        pytest.skip("no Dask scheduler: see .ci/services")
    return address


@pytest.fixture
def overlap(tmp_path):
    """A study with a plugin file, which kills a worker once if the file `fuse` exists."""
    source = f"FUSE, COORDINATOR = {str(tmp_path / 'fuse')!r}, {os.getpid()}\n{PLUGIN}"
    Path("overlap.py").write_text(source)
    study = {"coefficient": "overlap", "criterion": "average", "plugin": "overlap.py"}
    return TREES | study


def results(study, **how):
    runs = partita.sweep(study, no_store=True, **how).experiment.runs
    return [toy.plain([run.key, run.status, run.error, run.outcome]) for run in runs]


def test_one_core_all_cores_and_dask_give_the_same_results(scheduler):
    trees = {"file": SUBJECTS, "analysis": "tree", "criterion": "sl,avl", "bootstrap": 20}
    classes = {"file": answers(), "analysis": "classes", "k": "1-3", "bootstrap": 5}
    study = {"data": [trees | {"permutations": 9}, classes]}
    alone = results(study, jobs=1)
    assert results(study, jobs=4) == alone
    assert results(study, scheduler=scheduler) == alone


def test_a_plugin_file_travels_and_a_failure_is_one_runs_own(scheduler, overlap):
    remote = partita.sweep(overlap, set={"power": "0,1,2"}, scheduler=scheduler).experiment
    assert [run.status for run in remote.runs] == ["failed", "done", "done"]
    assert "no power" in remote.runs[0].error
    assert partita.rerun(experiment=remote.id, plugin="overlap.py").reproduced


def test_a_lost_worker_loses_nothing(scheduler, overlap):
    Path("fuse").touch()
    remote = results(overlap, set={"power": "2:4:1"}, scheduler=scheduler)
    assert not Path("fuse").exists(), "no worker died"
    assert remote == results(overlap, set={"power": "2:4:1"})


def test_a_worker_with_other_code_stops_the_sweep_and_stores_no_failure(scheduler, monkeypatch):
    monkeypatch.setattr("partita.core.experiment.executors.dask.__version__", "0.0.0")
    with pytest.raises(InputError, match="another version of partita"):
        partita.sweep(TREES, scheduler=scheduler)
    assert partita.Store().runs()["status"].tolist() == ["pending"]


def test_a_scheduler_that_does_not_answer_leaves_no_store(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("partita.core.experiment.executors.dask.CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{ours.getsockname()[1]}", "nonsense://"):
            with pytest.raises(InputError, match="No Dask scheduler"):
                toy.experiment(scheduler=address)
    assert not Path("partita.db").exists()


def test_a_simulation_study_is_the_same_on_dask(scheduler):
    Path("own.py").write_text(studies.OWN)
    study = studies.COINS | {
        "simulate": {"design": ["coins", "classes"], "n": 80, "replications": 2}
    }
    assert results(study, scheduler=scheduler) == results(study, jobs=1)


def test_a_simulation_takes_a_function_to_dask(scheduler):
    def overlap(x, y):
        return float(np.minimum(x / x.sum(), y / y.sum()).sum())

    study = studies.TREES | {"coefficient": ["affinity", overlap]}
    study["simulate"] = study["simulate"] | {"replications": 2}
    found = results(study, scheduler=scheduler)
    assert found == results(study, jobs=1)
    assert "done" in str(found[0])
