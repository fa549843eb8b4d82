"""Toy sweeps in processes of their own, for the tests that kill and crowd them.

The children are forked from a server that has already done the imports, so each costs little.
"""

import multiprocessing
import time

from partita.core.experiment.executors import threads as execution
from partita.store.recorder import StoreRecorder
from tests import toy

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload([__name__, "psutil", "sqlalchemy.dialects.sqlite"])


def sweep_busily(address, gate, saved, **options):
    """Write without a pause, so that a kill often falls inside a transaction.

    The key of each run whose saving has ended is added to the file `saved`.
    """
    compute, save = toy.ToySpec.compute, StoreRecorder.save

    def compute_slowly(*arguments):
        time.sleep(0.002)
        return compute(*arguments)

    def save_and_tell(recorder, runs):
        save(recorder, runs)
        with saved.open("a") as log:
            log.writelines(f"{run.key}\n" for run in runs)

    execution.UPDATE_SECONDS = 0.002
    toy.ToySpec.compute, StoreRecorder.save = compute_slowly, save_and_tell
    gate.wait()
    toy.experiment(store=address, jobs=1, **options)


def start(address, gate, saved, **options):
    child = processes.Process(target=sweep_busily, args=(address, gate, saved), kwargs=options)
    child.start()
    return child
