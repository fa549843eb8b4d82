"""What the scikit-learn estimators share: they use the runner's threads, and store nothing."""

from contextlib import closing

from partita.core.execution import Task, Threads
from partita.core.grid import whole_number
from partita.core.runs import Outcome
from partita.core.specs import Spec
from partita.core.table import Table


def compute(table: Table, spec: Spec, jobs: int | None, *needed: Outcome) -> Outcome:
    spec.check(table)
    threads = Threads(None if jobs in (None, -1) else whole_number(jobs, "jobs", 1, 1024))
    with closing(threads.perform([Task(table, spec, needed)])) as beats:
        result = next(beat.finished[0] for beat in beats if beat.finished)
    if result.error:
        raise RuntimeError(f"The fit failed: {result.error}")
    return result.outcome
