"""Doing tasks: the contract of an executor, and the one that uses this machine's cores."""

import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from threading import Event
from typing import Protocol

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.experiment.run import Outcome
from partita.core.experiment.spec import Spec
from partita.core.numerics.parallel import Job, available_cores, one_blas_thread
from partita.core.plugins.failures import describe_failure

BEAT_SECONDS = 0.1
_MANY_PER_THREAD = 32


@dataclass(frozen=True)
class Result:
    outcome: Outcome = field(default_factory=Outcome)
    error: str = ""
    seconds: float = 0.0


@dataclass(frozen=True)
class Task:
    table: Table
    spec: Spec
    needed: tuple[Outcome, ...] = ()

    def perform(self) -> Result:
        """A failure becomes a result, so that the other runs go on."""
        began = time.perf_counter()
        try:
            outcome = self.spec.compute(self.table, self.needed)
        except Exception as error:
            reason = error.marked if isinstance(error, InputError) else describe_failure(error)
            return Result(error=reason, seconds=time.perf_counter() - began)
        return Result(outcome, seconds=time.perf_counter() - began)


@dataclass(frozen=True)
class Beat:
    """What happened since the last beat."""

    finished: dict[int, Result]
    """By position among the tasks."""
    under_way: float = 0.0
    """The sum of the fractions done of the unfinished tasks."""


class Executor(Protocol):
    def perform(self, tasks: Sequence[Task]) -> Generator[Beat, None, None]:
        """Yield a beat about every BEAT_SECONDS until all tasks have finished.

        When the iterator is closed or interrupted, the remaining work stops.
        """


class Threads:
    """Runs and the work inside them share one pool."""

    def __init__(self, jobs: int | None = None) -> None:
        self._threads = jobs or available_cores()

    def perform(self, tasks: Sequence[Task]) -> Generator[Beat, None, None]:
        pool, stop, wake = ThreadPoolExecutor(self._threads, "partita"), Event(), Event()
        results: list[tuple[int, Result]] = []
        under_way: dict[int, Job] = {}
        told = 0

        def work(position: int) -> None:
            job = under_way[position] = Job(pool, self._threads, stop)
            try:
                result = job.call(tasks[position].perform)
            except BaseException as error:
                if stop.is_set():
                    return
                result = Result(error=describe_failure(error))
            del under_way[position]
            results.append((position, result))
            # Beats quicken towards the end, so that little is left to store once the cores idle.
            if len(results) - told >= len(tasks) - len(results):
                wake.set()

        def beat(finished: dict[int, Result]) -> Beat:
            return Beat(finished, sum(job.fraction_done for job in list(under_way.values())))

        with one_blas_thread():
            try:
                # The first of many runs does the work that all share. While it is alone the other
                # threads can help it; with runs of their own they would only wait for that work.
                is_grid = len(tasks) >= _MANY_PER_THREAD * self._threads
                alone = [pool.submit(work, 0)] if is_grid else []
                while wait(alone, BEAT_SECONDS).not_done:
                    yield beat({})
                for position in range(len(alone), len(tasks)):
                    pool.submit(work, position)
                while told < len(tasks):
                    wake.wait(BEAT_SECONDS)
                    wake.clear()
                    finished = dict(results[told:])
                    told += len(finished)
                    yield beat(finished)
            finally:
                stop.set()
                pool.shutdown(wait=False, cancel_futures=True)
