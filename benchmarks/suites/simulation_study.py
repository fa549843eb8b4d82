"""A simulation study against a loop over `select_classes`, and its memory.

PARTITA_DATA_SETS sets the number of data sets, 1,000 by default. Both sides use one thread and a
new store.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import partita
from benchmarks.harness import Row, cpu_timed, faster
from partita.core.experiment.run import Run

_DESIGN = {"k": 3, "separation": 0.5}
_SIZES = 200, 500, 2000
_MEMORY = """
import resource, sys, partita
simulate = {"n": 5000, "k": 2, "replications": int(sys.argv[1])}
partita.sweep(k=2, starts=1, bootstrap=0, simulate=simulate, jobs=1, store=sys.argv[2])
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def rows() -> Iterator[Row]:
    count = int(os.environ.get("PARTITA_DATA_SETS", 1000))
    with tempfile.TemporaryDirectory() as folder:
        for starts in (None, 16):
            yield _speed(Path(tempfile.mkdtemp(dir=folder)), -(-count // len(_SIZES)), starts)
        yield _memory(Path(folder), count)


def _speed(folder: Path, replications: int, starts: int | None) -> Row:
    def study(times: int, store: str) -> list[Run]:
        simulate = _DESIGN | {"n": _SIZES, "replications": times}
        done = partita.sweep(
            k="1-5", starts=starts, simulate=simulate, jobs=1, store=folder / store
        )
        return list(done.experiment.runs)

    def loop(runs: list[Run], store: str) -> list[object]:
        chosen = []
        for run in runs:
            data, _ = partita.simulate(**_DESIGN, n=run.params["n"], seed=run.params["data_seed"])
            found = partita.select_classes(
                data, k="1-5", starts=starts, jobs=1, store=folder / store
            )
            chosen.append(found.experiment.recommended.params["k"])
        return chosen

    loop(study(1, "warm.db"), "warm.db")
    ours, runs = cpu_timed(lambda: study(replications, "study.db"), 1)
    theirs, chosen = cpu_timed(lambda: loop(runs, "loop.db"), 1)
    same = sum(run.metrics["k_recommended"] == k for run, k in zip(runs, chosen, strict=True))
    search = f"{starts} starts" if starts else "the default search"
    work = f"{len(runs):,} data sets, k = 1 to 5, {search}, against a loop over `select_classes`"
    return faster(work, ours, theirs, 3, agrees=same == len(runs), detail=f"the same k in {same:,}")


def _memory(folder: Path, count: int) -> Row:
    few, many = (
        float(subprocess.check_output([sys.executable, "-c", _MEMORY, str(n), folder / f"{n}.db"]))
        for n in (count // 10, count)
    )
    work = f"peak memory with {count:,} replications of 5,000 rows, against {count // 10:,}"
    detail = f"{many:.0f} MB against {few:.0f} MB"
    return Row(work, f"{many / few:.2f}×", "≤ 1.1×", many <= 1.1 * few, detail)
