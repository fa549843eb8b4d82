"""Whole stored studies, from the data to the answer, on two cores and on one."""

import os
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import partita
from benchmarks.harness import Unavailable, data_file, faster, timed
from benchmarks.suites.sweeps import study

REPEATS = 3


def studies():
    election = {"data": data_file("election.csv"), "columns": "MORALG..INTELB"}
    yield "the default class study of election", {"analysis": "classes", **election}
    yield "121 trees of 1,000 variables", study(1000)
    yield "121 trees of 3,000 variables", study(3000)


def rows():
    if not hasattr(os, "sched_setaffinity") or len(os.sched_getaffinity(0)) < 2:
        raise Unavailable("it needs two cores, and a system that can bind a process to them")
    with TemporaryDirectory() as folder:
        stores = (Path(folder) / f"{number}.db" for number in count())
        for name, asked in studies():
            trials = [[on(cores, asked, next(stores)) for cores in (1, 2)] for _ in range(REPEATS)]
            one, two = (min(seconds for seconds, _ in each) for each in zip(*trials, strict=True))
            same = all(found == trials[0][0][1] for pair in trials for _, found in pair)
            yield faster(f"{name}: two cores / one", two, one, 1.8, agrees=same)


def on(cores, asked, store):
    """Bound to the cores: with `jobs=1` alone, the store would be written on a second one."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    try:
        seconds, done = timed(lambda: answered(partita.sweep(asked, store=store)))
    finally:
        os.sched_setaffinity(0, allowed)
    store.unlink()
    return seconds, [(run.key, run.metrics) for run in done.experiment.runs]


def answered(done):
    assert done.answers
    return done
