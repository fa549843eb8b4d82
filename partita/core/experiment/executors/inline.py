"""The executor for an analysis inside a run."""

from collections.abc import Generator, Sequence

from partita.core.experiment.executors.contract import Task, Update
from partita.core.numerics.parallel import parallel_map


class Inline:
    """It works in the calling thread, helped by whichever threads of its pool are idle."""

    def perform(self, tasks: Sequence[Task]) -> Generator[Update, None, None]:
        yield Update(dict(enumerate(parallel_map(Task.perform, tasks))))
