"""Write this release's store as SQL text, with what it must read back as.

Run `python -m tests.store.release` once for each release.
"""

import contextlib
import json
import os
import pkgutil
import platform
import shutil
import sqlite3
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import numpy as np
import pandas as pd

import partita
from partita.core.experiment.spec import _SPEC_CLASSES
from partita.core.messages import as_command, spelling

RELEASES = Path(__file__).with_name("releases")
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
_STAND_IN = "/data"
CRASH = """
import dataclasses, partita

@dataclasses.dataclass(frozen=True)
class Crash(partita.Coefficient):
    name = "crash"

    def pair(self, x, y):
        raise ArithmeticError("on purpose")

@partita.hookimpl
def partita_coefficients():
    return [Crash]
"""


def as_json(value):
    """Every field of an experiment, with arrays spelt out."""
    if isinstance(value, np.ndarray):
        return {"dtype": str(value.dtype), "values": repr(value.tolist())}
    if hasattr(value, "__dataclass_fields__"):
        return {name: as_json(getattr(value, name)) for name in value.__dataclass_fields__}
    if isinstance(value, dict):
        return {str(name): as_json(item) for name, item in value.items()}
    return [as_json(item) for item in value] if isinstance(value, list | tuple) else value


def write_survey():
    rng = np.random.default_rng(0)
    kind = np.arange(120) % 2
    items = {f"q{j}": np.where(rng.random(120) < 0.15 + 0.7 * kind, "yes", "no") for j in range(5)}
    others = {
        "noise": rng.choice(["yes", "no"], 120),
        "age": (40 + 5 * kind + rng.normal(0, 8, 120)).round(1),
        "score": (kind + rng.normal(size=120)).round(2),
        "kind": np.where(kind, "keen", "sceptic"),
        "weight": rng.uniform(0.5, 2, 120).round(2),
    }
    pd.DataFrame(items | others).to_csv("survey.csv", index=False)


def fill():
    """The experiments as they were computed, so what is expected owes nothing to the store."""
    shutil.copy(EXAMPLES / "subjects.csv", ".")
    write_survey()
    Path("crash.py").write_text(CRASH)
    classes, trees = partita.select_classes, partita.cluster_variables
    items = {"columns": "q0..q4", "k": "1-2"}
    inference = {"covariates": "age", "outcomes": "score", "errors": "analytic", "truth": "kind"}
    grid = {"criterion": "vl", "set": {"epsilon": "0,1", "xi": 0.5}, "permutations": 0}
    two = {"columns": "q0..q4", "k": 2, "bootstrap": 0}
    panel = {"id": "id", "k": "1-2", "bootstrap": 0, "starts": 8}
    for design in ("transitions", "trajectories"):
        partita.simulate(design, n=80, k=2, waves=3).data.to_csv(f"{design}.csv", index=False)
    schools = {"columns": "q0..q4", "group": "school", "group_classes": "1-2"}
    rows = np.arange(120)
    school = np.where(rows % 10 == 0, 1 - rows % 2, rows % 2) * 6 + rows // 20
    pd.read_csv("survey.csv").assign(school=school).to_csv("schools.csv", index=False)
    scales = partita.simulate("factors", n=200, k=2, items=8).data
    scales.to_csv("scales.csv", index=False)
    pd.DataFrame({"item": scales.columns, "scale": [*"aaaabbbb"]}).to_csv("key.csv", index=False)
    made = [
        classes("survey.csv", **items, **inference, bootstrap=5, blrt=3),
        trees("subjects.csv", criterion="avl", permutations=9, bootstrap=10),
        partita.sweep(analysis="tree", data="subjects.csv", **grid),
        classes("survey.csv", columns="q0..noise", k=2, bootstrap=0, select_variables=True),
        classes("survey.csv", columns="q0,q1,score", k=2, bootstrap=0, survey_weight="weight"),
        trees("subjects.csv", of="observations", criterion="average", permutations=0),
        partita.analyse_table("survey.csv", columns="q0,q1"),
        partita.analyse_table("survey.csv", model="q0*kind + q1*kind, (q0 + q1 + kind)^2"),
        classes("survey.csv", **two, by="kind", vlmr=True, dependent="auto"),
        classes("survey.csv", **two, covariates="age", covariate_method="one-step"),
        classes("schools.csv", **schools, k=2, bootstrap=2, errors="analytic"),
        trees("scales.csv", criterion="average", truth="key.csv", permutations=9),
        partita.select_transitions("transitions.csv", time="wave", **panel, invariance="full"),
        partita.select_trajectories("trajectories.csv", time="time", **panel, random="none"),
        partita.sweep(k="1-2", bootstrap=0, simulate={"k": 2, "n": 80, "replications": 2}),
        trees("subjects.csv", coefficient="crash", criterion="average", plugin="crash.py"),
    ]
    experiments = [each.experiment for each in made]
    runs = [each for e in experiments for run in e.runs for each in (run, *run.follow_ups)]
    missing = kinds_of_run() - {run.analysis for run in runs}
    assert not missing, f"add these kinds of run above: {missing}"
    assert [each.status for each in experiments] == ["done"] * (len(made) - 1) + ["failed"]
    store, names = partita.Store(), {2: "Sceptics", 1: "Keen"}
    store.tag(2, "final", note="Table 2")
    store.tag(experiment=3, add="pilot")
    store.name_classes(2, names)
    experiments[0].runs[1].class_names.update(names)
    return experiments


def kinds_of_run():
    """Of every spec that the analyses define."""
    for module in pkgutil.walk_packages(partita.core.__path__, "partita.core."):
        if module.name != "partita.core.experiment.executors.dask":
            import_module(module.name)
    return {name for name, spec in _SPEC_CLASSES.items() if ".core." in spec.__module__}


def main():
    os.environ.pop("PARTITA_STORE", None)
    with TemporaryDirectory() as folder, contextlib.chdir(folder), spelling(as_command):
        here = str(Path.cwd())
        expected = json.dumps(as_json(fill()), separators=(",", ":"))
        with contextlib.closing(sqlite3.connect("partita.db")) as connection:
            script = "\n".join(connection.iterdump())
    texts = {"sql": script.replace(here, _STAND_IN), "json": expected.replace(here, _STAND_IN)}
    for private in (gettempdir(), sys.prefix, str(EXAMPLES.parent), f'"{platform.node()}"'):
        assert not any(private in text for text in texts.values()), f"{private} is in the store"
    RELEASES.mkdir(exist_ok=True)
    for suffix, text in texts.items():
        file = RELEASES / f"{partita.__version__}.{suffix}"
        file.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
