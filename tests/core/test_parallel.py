import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

import pytest

from partita.core.numerics.memo import Memo
from partita.core.numerics.parallel import Job, Stopped, parallel_map


@pytest.fixture
def job():
    with ThreadPoolExecutor(2) as pool:
        yield Job(pool, 3, Event())


def test_nested_maps_keep_their_order_and_do_not_block(job):
    def row(i):
        return parallel_map(lambda j: (time.sleep(0.001), i * j)[1], range(6))

    expected = [[i * j for j in range(6)] for i in range(6)]
    assert job.call(lambda: parallel_map(row, range(6), is_progress=True)) == expected
    assert job.fraction_done == 1
    assert parallel_map(row, range(6)) == expected


def test_idle_threads_help(job):
    together = Barrier(3, timeout=10)
    assert sorted(job.call(lambda: parallel_map(lambda _: together.wait(), "abc"))) == [0, 1, 2]


@pytest.mark.parametrize("error", [ZeroDivisionError, Stopped])
def test_an_error_or_a_stop_ends_the_map_early(job, error):
    begun = []

    def work(item):
        begun.append(item)
        time.sleep(0.002)
        if item == 3:
            job.stop.set() if error is Stopped else 1 / 0

    with pytest.raises(error):
        job.call(lambda: parallel_map(work, range(5000)))
    assert len(begun) < 5000


def test_shared_work_is_done_once_by_racing_threads(job):
    memo, calls = Memo(), []

    def slow():
        calls.append(time.sleep(0.02))
        return object()

    found = job.call(lambda: parallel_map(lambda _: memo.get("t", 1, slow), range(6)))
    assert len(calls) == len(set(found)) == 1


def test_a_memo_keeps_the_recent_and_forgets_failures():
    memo, calls = Memo(), []
    for key in "abacab":
        memo.get("t", key, lambda key=key: calls.append(key), keep=2)
    assert calls == list("abcb")
    with pytest.raises(ZeroDivisionError):
        memo.get("u", 1, lambda: 1 / 0)
    assert memo.get("u", 1, lambda: 5) == 5
    assert pickle.loads(pickle.dumps(memo)).get("u", 1, lambda: 6) == 6
