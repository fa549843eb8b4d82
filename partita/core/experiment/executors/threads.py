"""The executor that uses this machine's cores."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

from partita.core.experiment.executors.contract import UPDATE_SECONDS, Result, Task, Update
from partita.core.numerics.parallel import Job, available_cores, one_blas_thread
from partita.core.plugins.failures import describe_failure

_MANY_PER_THREAD = 32


class Threads:
    """An executor whose runs, and the work inside them, share one pool of threads."""

    def __init__(self, jobs: int | None = None) -> None:
        self._threads = jobs or available_cores()

    def perform(self, tasks: Sequence[Task]) -> Generator[Update, None, None]:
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
            # Updates quicken towards the end, so that little is left to store once the cores idle.
            if len(results) - told >= len(tasks) - len(results):
                wake.set()

        def update(finished: dict[int, Result]) -> Update:
            return Update(finished, sum(job.fraction_done for job in list(under_way.values())))

        with one_blas_thread():
            try:
                # The first of many runs does the work that all share. While it is alone the other
                # threads can help it; with runs of their own they would only wait for that work.
                is_grid = len(tasks) >= _MANY_PER_THREAD * self._threads
                alone = [pool.submit(work, 0)] if is_grid else []
                while wait(alone, UPDATE_SECONDS).not_done:
                    yield update({})
                for position in range(len(alone), len(tasks)):
                    pool.submit(work, position)
                while told < len(tasks):
                    wake.wait(UPDATE_SECONDS)
                    wake.clear()
                    finished = dict(results[told:])
                    told += len(finished)
                    yield update(finished)
            finally:
                stop.set()
                pool.shutdown(wait=False, cancel_futures=True)
