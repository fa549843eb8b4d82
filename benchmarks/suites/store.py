"""Writing and loading runs beside Optuna, and a query over 100,000 of them."""

import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.harness import PARTITA, command_seconds, faster, run_peer, timed, within
from partita import Store
from partita.api.analysis import run_analysis
from partita.core.experiment.plan import Plan
from partita.core.experiment.run import Conclusion, Outcome
from partita.core.experiment.spec import Spec
from partita.core.options.declaration import declare
from partita.core.options.kinds import Whole

FILTER = "criterion == 'vl' and k >= 3 and sd < 0.05"


@dataclass(frozen=True, kw_only=True)
class Instant(Spec):
    """Has the parameters and results that the peer is given, and costs nothing."""

    analysis = "instant"
    k: int
    epsilon: float
    criterion: str
    runs: tuple[int, int]
    """How many there are, and how many further metrics each has."""

    def compute(self, table, needed):
        count, further = self.runs
        i = round(self.epsilon * count)
        metrics = {"bic": i * 7919 % 10007 + 0.5, "sd": i % 97 / 97, "loglik": -i / 3}
        return Outcome(metrics=metrics | {f"index_{j}": i / (j + 1) for j in range(further)})


class Many(Plan):
    analysis = "instant"
    count: int = declare(Whole(1, 10**6), "Runs.", default=1)
    further: int = declare(Whole(0, 100), "Further metrics of each.", default=0)

    def grid(self, table, registry):
        runs, names = (self.count, self.further), ("sl", "vl", "vl")
        return [
            Instant(k=i % 10 + 1, epsilon=i / self.count, criterion=names[i % 3], runs=runs)
            for i in range(self.count)
        ]

    def conclude(self, table, runs):
        return Conclusion()


def write(store, count, further=0):
    """Through the whole runner, so hashing the keys and handing out the tasks count too."""
    data = pd.DataFrame({"x": [0.5, 1.5, 2.7], "y": [1.1, 0.2, 0.4]})
    run_analysis(Many, data, {"store": store, "count": count, "further": further})


def rows():
    with TemporaryDirectory() as folder:
        yield from query_rows(Path(folder))
        yield from optuna_rows(Path(folder))


def query_rows(folder):
    store = folder / "large.db"
    write(store, 100_000, further=12)
    yardstick = command_seconds([sys.executable, "-c", "import pandas, sqlalchemy"])
    query = [PARTITA, "runs", "--store", store, "--where", FILTER, "--limit", 20]
    for what, more in {"filter": [], "filter and sort": ["--sort", "bic"]}.items():
        work = f"`runs --limit 20` with a {what}, 100,000 runs / importing pandas and SQLAlchemy"
        yield within(work, command_seconds(query + more), yardstick, 1.5)


def optuna_rows(folder, count=10_000):
    store = folder / "ours.db"
    write(folder / "warm.db", 1)
    writing, _ = timed(lambda: write(store, count))
    loading, frame = timed(lambda: Store(store).runs(), repeats=3)
    peer = run_peer("optuna_store.py", folder / "optuna.db", count)
    same = len(frame) == count and frame["bic"].sum() == peer["total"]
    yield faster(f"write {count:,} runs / Optuna", writing, peer["write"], 20, agrees=same)
    yield faster("load them as a DataFrame / Optuna", loading, peer["load"], 5, agrees=same)
