"""Plugins that are passed as objects, as from a notebook."""

import linecache
import os
import pickle
import subprocess
import sys
import threading
from functools import partial
from itertools import count

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage
from sklearn.base import clone

import partita
from partita import InputError

CELL = """
from dataclasses import dataclass
import numpy as np
import partita

POWER, WEIGHTS = 1, np.ones(2)

def shares(x):
    return x / x.sum()

def overlap(x, y, scale_by=1.0):
    return scale_by * np.minimum(shares(x), shares(y)).sum() ** POWER

def weighted(x, y):
    return WEIGHTS[0] * overlap(x, y)

@dataclass(frozen=True)
class Overlap(partita.Coefficient):
    name = "overlap"
    power: float = 1.0
    times: float = 1.0

    def pair(self, x, y):
        return self.times * overlap(x, y) ** self.power
"""
DATA = pd.DataFrame(np.random.default_rng(0).gamma(2, size=(30, 5)), columns=list("abcde"))
QUICK = {"criterion": "average", "permutations": 0, "choose_by": "stat"}
_cells = count()


def run_cell(text=CELL, names=None):
    """As IPython does: the text is known only to `linecache`."""
    file, names = f"<cell {next(_cells)}>", names or {"__name__": "__main__"}
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    exec(compile(text, file, "exec"), names)
    return names


def tree(coefficient, **options):
    return partita.cluster_variables(DATA, coefficient=coefficient, **QUICK | options)


def expected_linkage(power=1.0):
    shares = (DATA / DATA.sum()).to_numpy().T
    s = [np.minimum(x, y).sum() for at, x in enumerate(shares) for y in shares[at + 1 :]]
    return linkage(1 - np.array(s) ** power, "average")


def test_a_function_a_class_and_an_instance_give_the_tree_of_the_definition():
    cell = run_cell()
    for given, power in [(cell["overlap"], 1), (cell["Overlap"], 1), (cell["Overlap"](2), 2)]:
        assert tree(given).linkage[:, 2] == pytest.approx(expected_linkage(power)[:, 2])
        estimator = clone(partita.VariableTree(2, coefficient=given)).fit(DATA)
        assert estimator.linkage_[:, 2] == pytest.approx(expected_linkage(power)[:, 2])


def test_objects_mix_with_names_and_their_parameters_are_swept():
    cell = run_cell()
    Overlap = cell["Overlap"]  # noqa: N806
    table = tree([Overlap(2, 0.5), Overlap(3), "pearson"]).table
    assert table[["power", "times"]].dropna().to_numpy().tolist() == [[2, 0.5], [3, 1]]
    swept = partita.sweep(
        analysis="tree", data=DATA, coefficient=cell["overlap"], set={"scale_by": "0.5,1"}, **QUICK
    )
    assert list(swept.table["scale_by"]) == [0.5, 1]


def test_functions_get_names_of_their_own():
    def pearson(x, y, sign=1):
        return sign * np.corrcoef(x, y)[0, 1]

    several = [pearson, "pearson", lambda x, y: -abs(x - y).sum(), lambda x, y: x @ y / 1e3]
    names = list(tree([*several, partial(pearson, sign=-1)]).table["coefficient"])
    assert names[:2] == ["own_pearson", "pearson"]
    assert len(set(names)) == 5


@pytest.mark.parametrize("name", ["overlap", "Overlap"])
def test_an_edit_anywhere_makes_new_runs_and_running_a_cell_again_does_not(name):
    first = tree(run_cell()[name]).run.id
    assert tree(run_cell()[name]).run.id == first
    edits = ["POWER = 2", "def shares(x): return x / x.max() / 30"]
    ids = [tree(run_cell(edit, run_cell())[name]).run.id for edit in edits]
    ids.append(tree(run_cell(CELL.replace("minimum", "maximum"))[name]).run.id)
    assert len({first, *ids}) == 4


def test_a_value_changed_in_place_is_an_edit_and_one_that_cannot_be_compared_always_is():
    cell = run_cell()
    first = tree(cell["weighted"]).run.id
    assert tree(cell["weighted"]).run.id == first
    cell["WEIGHTS"][0] = 0.5
    assert tree(cell["weighted"]).run.id != first
    cell["WEIGHTS"] = [1, threading.Lock()]
    assert tree(cell["weighted"]).run.id != tree(cell["weighted"]).run.id


def test_the_key_is_the_same_in_another_process(tmp_path):
    script = tmp_path / "script.py"
    version = "from partita.core.plugins.versions import code_version\nprint(code_version(Overlap))"
    script.write_text(CELL.replace("** POWER", "** ('a' in {'a', 'b', 'c'})") + version)
    printed = {
        subprocess.check_output([sys.executable, script], env=os.environ | {"PYTHONHASHSEED": s})
        for s in "12"
    }
    assert len(printed) == 1


def test_criteria_and_indices_as_functions():
    def mean(ac, bc, ab, a, b, c):
        return (a * ac + b * bc) / (a + b)

    def leaves(tree):
        return len(tree.labels)

    study = tree(run_cell()["overlap"], criterion=mean, index=leaves, scale="raw")
    assert study.linkage[:, 2] == pytest.approx(expected_linkage()[:, 2])
    assert study.metrics["leaves"] == 5
    assert partita.rerun(study.run.id, data=DATA).reproduced


def test_a_model_as_a_class():
    cell = run_cell("""
import numpy as np, partita
class Counts(partita.Mixture):
    name = "counts"
    def start(self, table, k, rng):
        return {"mean": rng.uniform(1, 6, (k, len(table.columns)))}
    def log_density(self, table, parameters):
        return table.numbers() @ np.log(parameters["mean"].T) - parameters["mean"].sum(axis=1)
    def update(self, table, weights, parameters):
        return {"mean": weights.T @ table.numbers() / weights.sum(axis=0)[:, None]}
    def n_parameters(self, table, k):
        return k * len(table.columns)
""")
    data = DATA + np.arange(30)[:, None] % 2 * 20
    fit = partita.select_classes(data, model=cell["Counts"], k=2, starts=4, bootstrap=0)[2]
    estimator = partita.LatentClasses(2, model=cell["Counts"], starts=4).fit(data)
    for labels in (fit.posteriors.to_numpy().argmax(axis=1), estimator.predict(data)):
        assert set(labels[::2]) ^ set(labels[1::2]) == {0, 1}


def test_a_simulation_study_takes_objects():
    cell, design = run_cell(), {"design": "counts", "k": 2, "items": 6, "replications": 2}
    given = [cell["weighted"], cell["Overlap"](2)]
    study = partita.sweep(coefficient=given, simulate=design, **QUICK)
    assert [run.status for run in study.experiment.runs] == ["done", "done"]
    assert [each.name for each in partita.Store().plugins()] == ["overlap", "weighted"]
    assert partita.rerun(experiment=1).reproduced


def test_what_cannot_be_a_plugin_is_refused():
    taken = run_cell(CELL.replace('"overlap"', '"pearson"'))["Overlap"]
    faults = {
        taken: "taken by partita itself",
        int: "not a subclass of partita.Coefficient",
        lambda x, y, z: 0: r"takes \(x, y\) or \(table\)",
    }
    for given, words in faults.items():
        with pytest.raises(InputError, match=words):
            tree(given)
    with pytest.raises(InputError, match=r"subclass of partita.Mixture, not a function"):
        partita.select_classes(DATA, model=len)


def inner(x, y):
    """The inner product."""
    return x @ y / 1e3


def test_a_function_is_checked_and_its_estimator_pickled():
    assert partita.check_plugin(inner).kind == "coefficient"
    fitted = partita.VariableTree(2, coefficient=inner).fit(DATA)
    assert pickle.loads(pickle.dumps(fitted)).clusters_ == fitted.clusters_


def test_objects_travel_to_dask_workers():
    if not (scheduler := os.environ.get("PARTITA_TEST_SCHEDULER")):
        pytest.skip("no Dask scheduler: see .ci/services")
    cell = run_cell()
    for given, power in [(cell["overlap"], 1), (cell["Overlap"](2), 2)]:
        found = tree(given, scheduler=scheduler, no_store=True).linkage
        assert found[:, 2] == pytest.approx(expected_linkage(power)[:, 2])
