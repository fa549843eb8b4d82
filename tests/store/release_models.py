"""Write a store with every kind of class model, and the posteriors that its release predicted.

It uses the public API alone, so any release can run it:

    PYTHONPATH=CHECKOUT python tests/store/release_models.py
"""

import contextlib
import json
import os
import sqlite3
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import partita

ROWS, PREDICTED = 90, 12


def survey():
    rng, kind = np.random.default_rng(1), np.arange(ROWS) % 2
    items = {f"q{j}": np.where(rng.random(ROWS) < 0.2 + 0.6 * kind, "yes", "no") for j in range(5)}
    shared = rng.normal(size=ROWS)
    others = {
        "noise": rng.choice(["yes", "no"], ROWS),
        "x": (4 * kind + shared + rng.normal(size=ROWS)).round(2),
        "y": (shared - 3 * kind + rng.normal(size=ROWS)).round(2),
        "visits": rng.poisson(2 + 9 * kind),
        "age": (40 + 5 * kind + rng.normal(0, 8, ROWS)).round(1),
        "region": rng.choice(["north", "south", "west"], ROWS),
        "school": [f"s{row % 15}" for row in range(ROWS)],
        "kind": np.where(kind, "keen", "sceptic"),
        "weight": rng.uniform(0.5, 2, ROWS).round(2),
    }
    return pd.DataFrame(items | others)


def fill():
    def classes(**options):
        given = {"columns": "q0..q4", "k": 2, "bootstrap": 0} | options
        return partita.select_classes("survey.csv", **given)

    one_step = {"covariates": "age,region", "covariate_method": "one-step"}
    classes(**one_step, k="1-3", bootstrap=3)
    classes(covariates="age,region", outcomes="x,kind", group="school", truth="kind", bootstrap=3)
    classes(columns="q0..noise", select_variables=True)
    classes(columns="x,y", set={"covariance": "full"}, errors="analytic", blrt=3)
    classes(columns="x,y", set={"covariance": "diagonal", "variances": "equal"}, **one_step)
    classes(columns="q0,q1,x,visits", type="visits=count", survey_weight="weight")
    partita.Store().name_classes(2, {2: "Sceptics", 1: "Keen"})
    partita.cluster_variables("survey.csv", columns="q0..y", groups="region", permutations=0)
    partita.analyse_table("survey.csv", columns="q0,q1")
    study = {"columns": "q0..q4", "k": 2, "seed": "1-2", "bootstrap": 0, "outcomes": "y"}
    partita.sweep(analysis="classes", data="survey.csv", **study)


def main():
    target = Path(__file__).resolve().with_name("releases") / f"{partita.__version__}-models"
    os.environ.pop("PARTITA_STORE", None)
    with TemporaryDirectory() as folder, contextlib.chdir(folder):
        survey().to_csv("survey.csv", index=False)
        fill()
        posteriors = {
            run: partita.predict(run, "survey.csv").select_dtypes(float)[:PREDICTED].values.tolist()
            for run in partita.Store().runs("analysis == 'classes'")["id"].tolist()
        }
        with contextlib.closing(sqlite3.connect("partita.db")) as connection:
            script = "\n".join(connection.iterdump()).replace(str(Path.cwd()), "/data")
        texts = {"store.sql": script, "posteriors.json": json.dumps(posteriors)}
        texts["survey.csv"] = Path("survey.csv").read_text("utf-8").strip()
    target.mkdir(exist_ok=True)
    for name, text in texts.items():
        (target / name).write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
