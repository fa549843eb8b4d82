"""A small analysis for testing the runner and the store apart from the real ones."""

from dataclasses import dataclass

import numpy as np

from partita.api.analysis import run_analysis
from partita.core.data.table import Column, Table
from partita.core.experiment.plan import Plan
from partita.core.experiment.run import Conclusion, Outcome
from partita.core.experiment.spec import Spec
from partita.core.options import kinds
from partita.core.options.analyses import GridOptions
from partita.core.options.declaration import declare

computed = []
"""Every spec that was computed in this process."""
failing = set()
"""The values of k at which a run fails."""


def reset():
    computed.clear()
    failing.clear()


def table(rows=12, **fields):
    columns = tuple(
        Column(name=name, kind="continuous", values=np.arange(rows) * scale)
        for name, scale in {"x": 1.0, "y": 0.5}.items()
    )
    return Table(columns=columns, weights=np.ones(rows), **fields)


@dataclass(frozen=True, kw_only=True)
class ToySpec(Spec):
    analysis = "toy"
    k: int
    seed: int = 0
    shape: str = "round"
    share: float = 0.5
    exact: bool = True

    def compute(self, table, needed):
        computed.append(self)
        if self.k in failing:
            raise ZeroDivisionError(f"k is {self.k}")
        noise = self.rng().random()
        return Outcome(
            metrics={"loglik": -100 / self.k, "bic": (self.k - 3.0) ** 2, "noise": noise}
            | {"n_params": 2 * self.k, "entropy": None if self.k == 1 else 1 / self.k},
            levels={"size": np.linspace(0, noise, self.k)},
            artifacts={"partition": np.arange(table.rows) % self.k, "about": {"k": [self.k]}},
            undefined={"entropy": "There is one class."} if self.k == 1 else {},
        )


@dataclass(frozen=True, kw_only=True)
class ToyStability(Spec):
    analysis = "toy.stability"
    fit: ToySpec
    bootstrap: int

    @property
    def needs(self):
        return (self.fit,)

    def compute(self, table, needed):
        computed.append(self)
        stability = self.bootstrap / 100 + needed[0].metrics["n_params"] / 1000
        return Outcome(
            metrics={"stability": stability},
            levels={"stability": np.full(self.fit.k, stability)},
            artifacts={"draws": np.arange(self.bootstrap)},
        )


class ToyPlan(Plan):
    analysis = "toy"
    k = declare(kinds.Wholes(1, 1000), "Classes.", default=[1, 2, 3, 4])
    seed = GridOptions.seed
    bootstrap = declare(kinds.Whole(0, 1000), "Resamples.", default=0)

    def grid(self, table, registry):
        return [
            ToySpec(k=k, seed=seed, shape="odd" if k % 2 else "even")
            for k in self.k
            for seed in self.seed
        ]

    def follow_ups(self, table, registry, runs):
        done = [spec for spec, run in runs.items() if run.status == "done" and spec.k > 1]
        return [ToyStability(fit=spec, bootstrap=self.bootstrap) for spec in done if self.bootstrap]

    def conclude(self, table, runs):
        done = [run for run in runs.values() if run.status == "done"]
        best = min(done, key=lambda run: run.metrics["bic"])
        return Conclusion(recommended=best.id, reasons=("Least BIC.",), details={"k": [3, None]})


def experiment(data=None, **options):
    return run_analysis(ToyPlan, table() if data is None else data, options)[0]


def plain(value):
    """Runs and experiments as nested lists that compare types, order and arrays exactly."""
    if isinstance(value, np.ndarray):
        return [str(value.dtype), value.shape, value.tobytes()]
    if hasattr(value, "__dataclass_fields__"):
        return [(name, plain(getattr(value, name))) for name in value.__dataclass_fields__]
    if isinstance(value, dict):
        return [(name, plain(item)) for name, item in value.items()]
    if isinstance(value, list | tuple):
        return [type(value).__name__, *map(plain, value)]
    return type(value).__name__, value
