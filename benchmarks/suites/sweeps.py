"""A sweep beside its runs done apart, and killed, crowded and out of disk."""

import multiprocessing
import random
import resource
import sqlite3
import sys
import time
from contextlib import closing
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import partita
from benchmarks.harness import Row, faster, timed
from benchmarks.planted import scales

STEPS = [step / 10 for step in range(11)]
GRID = {"epsilon": STEPS, "xi": STEPS}
KILLS = 50
processes = multiprocessing.get_context("fork")  # children start with the kernels loaded


def study(variables):
    data = pd.DataFrame(scales(300, variables)).add_prefix("v")
    options = {"coefficient": "pearson", "criterion": "vl", "permutations": 0, "set": GRID}
    return {"analysis": "tree", "data": data, **options}


def results(experiment):
    return [
        (run.key, run.own.metrics, run.own.artifacts["linkage"].tobytes())
        for run in experiment.runs
    ]


def rows():
    with TemporaryDirectory() as folder:
        stores = (Path(folder) / f"{number}.db" for number in count())
        small = study(150)
        seconds, whole = timed(lambda: partita.sweep(small, store=next(stores)), repeats=2)
        expected = results(whole.experiment)
        yield from speed_rows(stores)
        yield killed(small, stores, expected, seconds)
        yield crowded(small, next(stores), expected)
        yield out_of_disk(small, next(stores), expected)


def speed_rows(stores):
    large = study(1000)

    def swept(**how):
        done = partita.sweep(large, **how)
        assert done.answers
        return results(done.experiment)

    def apart(store):
        points = ({"epsilon": epsilon, "xi": xi} for epsilon in STEPS for xi in STEPS)
        each = (partita.sweep(large, set=point, jobs=1, store=store) for point in points)
        return [results(done.experiment)[0] for done in each]

    one, found = timed(lambda: swept(jobs=1, store=next(stores)), repeats=2)
    unstored, _ = timed(lambda: swept(jobs=1, no_store=True), repeats=2)
    separately, singles = timed(lambda: apart(next(stores)))
    yield faster(
        "121 points of (ε, ξ), 1,000 variables, stored / 121 calls in one process",
        one,
        separately,
        5,
        agrees=found == singles,
        detail=f"{unstored:.3g} s without a store",
    )


def started(work, *arguments, **options):
    child = processes.Process(target=work, args=arguments, kwargs=options)
    child.start()
    return child


def is_sound(store):
    with closing(sqlite3.connect(store)) as connection:
        checks = "PRAGMA integrity_check", "PRAGMA foreign_key_check"
        return [connection.execute(check).fetchall() for check in checks] == [[("ok",)], []]


def resumes(small, store, expected):
    found = results(partita.sweep(small, store=store).experiment)
    return found == expected and len(partita.Store(store).runs()) == len(expected)


def killed(small, stores, expected, seconds):
    """A run's recorded time would change if it were lost and done again."""
    moments, store, before = random.Random(0), next(stores), set()
    kills = faults = in_writing = 0
    while kills < KILLS:
        child = started(partita.sweep, small, store=store)
        time.sleep(moments.uniform(0, seconds))
        child.kill()
        child.join()
        kills += child.exitcode != 0
        in_writing += Path(f"{store}-journal").exists()
        if not store.exists():
            continue
        opened = partita.Store(store)
        done = opened.runs("status == 'done'")
        after = set(zip(done["id"], done["seconds"], strict=True))
        running = "running" in set(opened.experiments()["status"])
        faults += running or not before <= after or not is_sound(store)
        before = after
        if len(after) > len(expected) / 2 or kills == KILLS:
            faults += not resumes(small, store, expected)
            store, before = next(stores), set()
    detail = f"{in_writing} fell inside a write"
    return Row(f"kill -9 at {KILLS} random moments", f"{faults} faults", "0", not faults, detail)


def crowded(small, store, expected):
    shares = [{"epsilon": STEPS[at : at + 4], "xi": STEPS} for at in range(8)]
    children = [started(partita.sweep, small, set=share, store=store) for share in shares]
    for child in children:
        child.join()
    lost = len(expected) - len(partita.Store(store).runs("status == 'done'"))
    holds = not lost and not any(child.exitcode for child in children)
    holds = holds and is_sound(store) and resumes(small, store, expected)
    return Row("eight processes writing one new file", f"{lost} runs lost", "0", holds)


def out_of_disk(small, store, expected):
    def cramped():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))
        try:
            partita.sweep(small, store=store)
        except partita.InputError as error:
            sys.exit(2 if "disk is full" in str(error) else 1)

    child = started(cramped)
    child.join()
    holds = child.exitcode == 2 and is_sound(store) and resumes(small, store, expected)
    outcome = "a message, and a sound store"
    return Row("a file that cannot grow past 1 MB", outcome if holds else "no", outcome, holds)
