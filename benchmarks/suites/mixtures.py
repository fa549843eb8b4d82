"""Mixed fits, the test of k and the silhouette: one thread, CPU time, tol 1e-8."""

import math
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_limits

import partita
from benchmarks.harness import Row, at_same_optimum, cpu_timed, faster, run_peer, within
from benchmarks.planted import planted
from partita.core.classes.estimation.em import run_em
from partita.core.classes.estimation.search import Search
from partita.core.classes.estimation.step import em_step
from partita.core.classes.model.latent import LatentModel
from partita.core.classes.model.shares import Shares
from partita.core.reading import read_table, table_as_given
from partita.plugins.indices.classes.silhouette import Silhouette
from partita.plugins.mixtures.numeric import Mixed

TOL = 1e-8


def rows() -> Iterator[Row]:
    with threadpool_limits(1):
        yield _mixed()
        yield _one_measurement()
        yield _likelihood_ratio_test()
        yield from _silhouette()


def fit(frame: pd.DataFrame, k: int, starts: int, **parameters: str) -> tuple[float, float]:
    model = partita.LatentClasses(k, starts=starts, tol=TOL, jobs=1, set=parameters)
    return cpu_timed(lambda: model.fit(frame), 2)[0], model.loglik_


def _stepmix(frame: pd.DataFrame, k: int, starts: int, samples: int = 0) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder) / "data.csv", index=False)
        return run_peer("stepmix_mixed.py", file, k, starts, samples)


def _mixed() -> Row:
    frame = planted(2_000, 4, items=10, measures=4)
    theirs = _stepmix(frame, 4, 16)
    work = "mixed, 2,000 × (10 items + 4 measurements), k = 4, 16 starts, against StepMix"
    return at_same_optimum(work, fit(frame, 4, 16), theirs["seconds"], theirs["loglik"], 50)


def _one_measurement() -> Row:
    """By the step, since how many steps a fit takes depends on the data, not on the code's path."""

    def step_seconds(frame: pd.DataFrame) -> float:
        table = read_table(frame)
        model = LatentModel(Mixed(), Shares(), table, 4)
        starts = Search(model, table.weights, np.random.default_rng(0)).random_starts(64)
        step = em_step(model, table.weights)
        seconds, ended = cpu_timed(lambda: run_em(step, starts, tol=math.inf), 20)
        return seconds / int(ended.steps.sum())

    frame = planted(10_000, 4, items=20, measures=1)
    work = "an EM step on 20 items and one measurement, against the items alone"
    return within(work, step_seconds(frame), step_seconds(frame.filter(like="item")), 3)


def _likelihood_ratio_test() -> Row:
    frame = planted(300, 2, items=6)
    theirs = _stepmix(frame, 3, 4, 19)
    options = {"k": 3, "blrt": 19, "starts": 4, "tol": TOL, "bootstrap": 0, "jobs": 1}
    seconds, study = cpu_timed(lambda: partita.select_classes(frame, no_store=True, **options))
    work = "test of 3 classes against 2, 300 × 6 items, 19 samples of 4 starts, against StepMix"
    ours = seconds, study[3].metrics["loglik"]
    return at_same_optimum(work, ours, theirs["seconds"], theirs["loglik"], 50)


def _silhouette() -> Iterator[Row]:
    def ours(frame: pd.DataFrame) -> tuple[float, float]:
        labels, times = frame.item0.to_numpy(), []
        for _ in range(7):  # a new table each time, since a table keeps what is derived from it
            table = table_as_given(frame, None, "nominal")
            times.append(cpu_timed(partial(Silhouette().of_partition, table, labels), 1))
        return min(seconds for seconds, _ in times), times[0][1].value

    frame = planted(10_000, 3, items=12)
    seconds, width = ours(frame)
    theirs, expected = cpu_timed(lambda: silhouette_score(frame, frame.item0, metric="hamming"))
    yield faster(
        "silhouette, 10,000 × 12 items, against scikit-learn",
        seconds,
        theirs,
        200,
        agrees=bool(np.isclose(width, expected, rtol=0, atol=1e-12)),
        detail=f"{width:.12f} against {expected:.12f}",
    )
    larger = ours(planted(100_000, 3, items=12))[0]
    yield within("silhouette, 100,000 rows against 10,000", larger, seconds, 12)
