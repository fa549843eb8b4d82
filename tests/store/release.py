"""Write this release's store as SQL text, with what it must read back as.

Run `python -m tests.store.release` once for each release.
"""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import partita
from tests import toy

RELEASES = Path(__file__).with_name("releases")
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
_STAND_IN = "/data"


def as_json(value):
    """Every field of an experiment, with arrays spelt out."""
    if isinstance(value, np.ndarray):
        return {"dtype": str(value.dtype), "values": repr(value.tolist())}
    if hasattr(value, "__dataclass_fields__"):
        return {name: as_json(getattr(value, name)) for name in value.__dataclass_fields__}
    if isinstance(value, dict):
        return {name: as_json(item) for name, item in value.items()}
    return [as_json(item) for item in value] if isinstance(value, list | tuple) else value


def fill():
    """The experiments as they were computed, so what is expected owes nothing to the store."""
    shutil.copy(EXAMPLES / "subjects.csv", ".")
    lines = (EXAMPLES / "survey.csv").read_text().splitlines(keepends=True)
    Path("survey.csv").write_text("".join(lines[:121]))
    columns = partita.read_table("survey.csv").names[:5]
    how = {"store": "partita.db"}
    grid = {"epsilon": "0,1", "xi": 0.5}
    toy.failing.add(2)
    made = [
        partita.select_classes("survey.csv", columns=columns, k="1-2", bootstrap=5, **how),
        partita.cluster_variables("subjects.csv", criterion="avl", permutations=9, **how),
        partita.sweep(
            analysis="tree", data="subjects.csv", criterion="vl", set=grid, permutations=0, **how
        ),
    ]
    experiments = [each.experiment for each in made] + [toy.experiment(k="1-2", **how)]
    store = partita.Store("partita.db")
    store.tag(2, "final", note="Table 2")
    store.tag(experiment=3, add="pilot")
    store.name_classes(2, {2: "Sceptics", 1: "Keen"})
    return experiments


def main():
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        here = str(Path.cwd())
        expected = json.dumps(as_json(fill()), separators=(",", ":"))
        with contextlib.closing(sqlite3.connect("partita.db")) as connection:
            script = "\n".join(connection.iterdump())
    RELEASES.mkdir(exist_ok=True)
    for suffix, text in {"sql": script, "json": expected}.items():
        file = RELEASES / f"{partita.__version__}.{suffix}"
        file.write_text(text.replace(here, _STAND_IN) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
