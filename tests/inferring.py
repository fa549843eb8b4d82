"""Samples with known classes, covariates and outcomes, and a model from outside."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import partita

ITEMS = [f"q{j}" for j in range(6)]
AGREE = np.array([[0.85] * 6, [0.8] * 3 + [0.2] * 3, [0.15] * 6])


def sample(n=600, seed=0):
    rng = np.random.default_rng(seed)
    age, region = (
        rng.normal(40, 10, n),
        rng.choice(["north", "south", "west"], n, p=[0.5, 0.3, 0.2]),
    )
    logits = np.column_stack(
        [np.full(n, 0.7), 0.06 * (age - 40) + 0.3, 0.8 * (region == "west") - 0.4]
    )
    classes = (logits + rng.gumbel(size=(n, 3))).argmax(axis=1)
    frame = pd.DataFrame((rng.random((n, 6)) < AGREE[classes]) + 1, columns=ITEMS)
    return frame.assign(
        age=age.round(1),
        region=region,
        score=rng.normal(classes, 1).round(2),
        plan=np.where(rng.random(n) < 0.3 + 0.2 * classes, "stay", rng.choice(["go", "unsure"], n)),
        school=rng.integers(12, size=n),
        weight=rng.uniform(0.4, 2.5, n),
    )


def fitted(frame, **options):
    defaults = {"columns": ITEMS, "k": 3, "bootstrap": 0, "no_store": True, "jobs": 1}
    return partita.select_classes(frame, **defaults | options).recommended


@dataclass(frozen=True)
class Coins(partita.Mixture):
    """Items with two answers, written with no more than the contract asks."""

    name = "coins"

    def start(self, table, k, rng):
        return {"heads": rng.uniform(0.2, 0.8, (k, len(table.columns)))}

    def log_density(self, table, parameters):
        heads, chances = self._heads(table), np.clip(parameters["heads"], 1e-12, 1 - 1e-12)
        return heads @ np.log(chances).T + (1 - heads) @ np.log(1 - chances).T

    def update(self, table, weights, parameters):
        return {"heads": weights.T @ self._heads(table) / weights.sum(axis=0)[:, None]}

    def n_parameters(self, table, k):
        return k * len(table.columns)

    def _heads(self, table):
        return np.column_stack([column.values for column in table.columns]).astype(float)


@partita.hookimpl
def partita_mixtures():
    return [Coins]
