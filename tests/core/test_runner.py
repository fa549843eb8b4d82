import re
import threading
import time
from dataclasses import dataclass
from threading import Event

import pytest

from partita import Store
from partita.core.experiment.run import Outcome
from partita.core.experiment.runner import Part, Runner
from partita.core.experiment.spec import Spec
from partita.core.numerics.parallel import checkpoint, parallel_map
from partita.core.plugins.registry import Registry
from tests import toy


@pytest.fixture(autouse=True)
def _fresh_toy():
    toy.reset()


def test_results_do_not_depend_on_the_threads_or_the_grid():
    def outcomes(**options):
        runs = toy.experiment(no_store=True, bootstrap=3, **options).runs
        return {run.params["k"]: toy.plain(run.outcome) for run in runs}

    alone = outcomes(k="1-9", jobs=1)
    assert outcomes(k="1-9", jobs=5) == alone
    assert outcomes(k="7,2") == {7: alone[7], 2: alone[2]}


def test_without_a_store_ids_count_from_one():
    made = toy.experiment(no_store=True, bootstrap=1)
    assert [run.id for run in made.runs] == [1, 2, 3, 4]
    assert made.recommended.params["k"] == 3


@pytest.mark.parametrize("error", [ValueError("x"), SystemExit(), ValueError()])
def test_a_failing_run_keeps_its_reason_and_the_rest_go_on(monkeypatch, error):
    compute = toy.ToySpec.compute

    def fail_once(spec, *arguments):
        if spec.k == 2:
            raise error
        return compute(spec, *arguments)

    monkeypatch.setattr(toy.ToySpec, "compute", fail_once)
    made = toy.experiment(no_store=True)
    assert [bool(run.error) for run in made.runs] == [False, True, False, False]
    assert re.fullmatch(
        rf"{type(error).__name__}.*{error} \(test_runner.py, line \d+\)", made.runs[1].error
    )
    assert made.status == "failed"


def test_an_interruption_keeps_finished_runs_and_stops_the_others(monkeypatch):
    compute, stopped = toy.ToySpec.compute, Event()

    def endless_at_three(spec, *arguments):
        try:
            while spec.k == 3:
                time.sleep(0.005)
                checkpoint()
        except BaseException:
            stopped.set()
            raise
        return compute(spec, *arguments)

    def interrupt(analysis, done, total):
        if done >= 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(toy.ToySpec, "compute", endless_at_three)
        with pytest.raises(KeyboardInterrupt):
            toy.experiment(jobs=1, progress=interrupt)
    assert stopped.wait(10)
    stored = Store().experiment(1)
    assert stored.status == "interrupted"
    assert [run.status for run in stored.runs] == ["done", "done", "pending", "pending"]
    assert toy.experiment(jobs=1).status == "done"
    assert [spec.k for spec in toy.computed] == [1, 2, 3, 4]


@dataclass(frozen=True, kw_only=True)
class Doubling(Spec):
    analysis = "toy.doubling"
    of: Spec

    @property
    def needs(self):
        return (self.of,)

    def compute(self, table, needed):
        return Outcome(metrics={"doubled": 2 * needed[0].metrics["stability"]})


class TwoStages(toy.ToyPlan):
    def follow_ups(self, table, registry, runs):
        first = super().follow_ups(table, registry, runs)
        return first + [Doubling(of=spec) for spec in first if runs[spec.fit].follow_ups]


def run_plans(*plans):
    parts = [Part(toy.table(), plan, Registry()) for plan in plans]
    return Runner(recorder=Store().recorder()).run(parts, name="", analysis="toy", settings={})


def test_a_follow_up_of_a_follow_up_is_shown_with_the_first_run():
    made = run_plans(TwoStages(k=2, bootstrap=10))
    assert [run.metrics["doubled"] for run in made.runs] == [pytest.approx(0.208)]
    assert toy.plain(Store().experiment(1)) == toy.plain(made)


def test_parts_that_share_a_run_compute_it_once():
    made = run_plans(toy.ToyPlan(k="2-3", bootstrap=10), toy.ToyPlan(k="3-4"))
    assert [len(run.follow_ups) for run in made.runs] == [1, 1, 0]
    assert len(toy.computed) == 5
    assert toy.plain(Store().experiment(1)) == toy.plain(made)


def test_idle_threads_help_the_first_run_of_a_large_grid(monkeypatch):
    compute, both = toy.ToySpec.compute, threading.Barrier(2, timeout=10)

    def share_work(spec, table, needed):
        table.shared.get("common", None, lambda: parallel_map(lambda _: both.wait(), range(2)))
        return compute(spec, table, needed)

    monkeypatch.setattr(toy.ToySpec, "compute", share_work)
    made = toy.experiment(k="1-64", jobs=2, no_store=True)
    assert [run.status for run in made.runs] == ["done"] * 64
