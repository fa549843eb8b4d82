"""One pool of threads for runs and for the work inside them.

Kernels are serial and release the GIL. Split work into pieces that do not depend on the
number of threads, and results will not either.
"""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from threading import Event, get_ident
from typing import TypeVar
from weakref import WeakKeyDictionary

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")


class Stopped(BaseException):
    """Raised inside a run that has been cancelled."""


@dataclass
class Job:
    """One run's access to the thread pool, its stop signal and its progress."""

    pool: ThreadPoolExecutor
    threads: int
    stop: Event
    fraction_done: float = 0.0

    def call(self, work: Callable[[], R]) -> R:
        token = _job.set(self)
        busy = _busy.setdefault(self.pool, set())
        busy.add(get_ident())
        try:
            checkpoint()
            return work()
        finally:
            busy.discard(get_ident())
            _job.reset(token)


_job: ContextVar[Job | None] = ContextVar("job", default=None)
_busy: WeakKeyDictionary[ThreadPoolExecutor, set[int]] = WeakKeyDictionary()


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def one_blas_thread() -> AbstractContextManager[object]:
    """Limit BLAS to one thread, since its sums can depend on how many it has."""
    limit: AbstractContextManager[object] = _thread_pools(len(sys.modules)).limit(limits=1)
    return limit


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """The BLAS libraries, cached: finding them is slow, and only an import can add one."""
    return ThreadpoolController()


def spare_threads() -> int:
    """How many threads are idle now. Only for splitting work whose result cannot depend on it."""
    job = _job.get()
    return 0 if job is None else job.threads - len(_busy[job.pool])


def checkpoint() -> None:
    """Raise Stopped if the run is cancelled. Call it between slices of long work."""
    job = _job.get()
    if job is not None and job.stop.is_set():
        raise Stopped


def parallel_map(
    function: Callable[[T], R], items: Iterable[T], *, is_progress: bool = False
) -> list[R]:
    """`function` of each item, in order, helped by whichever threads are idle.

    The caller works too, so calls can nest. With `is_progress`, the share of items finished
    is shown as the progress of the run.
    """
    inputs = list(items)
    job = _job.get()
    if job is None:
        return [function(item) for item in inputs]
    results: dict[int, R] = {}
    tickets = count()
    failed = Event()

    def work() -> None:
        try:
            while not failed.is_set() and (position := next(tickets)) < len(inputs):
                checkpoint()
                results[position] = function(inputs[position])
                if is_progress:
                    job.fraction_done = len(results) / len(inputs)
        except BaseException:
            failed.set()
            raise

    checkpoint()
    spare = min(job.threads, len(inputs)) - 1
    lent = [work]  # A cancelled helper stays queued, and must not keep the work's arrays alive.
    helpers = [job.pool.submit(job.call, lambda: lent[0]()) for _ in range(spare)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    lent.clear()
    return [results[position] for position in range(len(inputs))]
