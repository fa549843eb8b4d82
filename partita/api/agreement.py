"""`partita.robustness`: how far the runs of an experiment agree."""

from collections.abc import Iterable

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.experiment.run import Experiment, Run
from partita.core.experiment.sweeps import robustness as computed
from partita.core.wording import counted
from partita.report.document import Document
from partita.report.result import Documented
from partita.report.sweep import sentences


class Robustness(computed.Robustness, Documented):
    """The ranking, the regions and the consensus of the finished runs on one table."""

    @property
    def notes(self) -> tuple[str, ...]:
        """What limits the ranking or the consensus, or why there is no consensus."""
        return sentences.notes(self)

    def document(self) -> Document:
        lines = [f"Run {self.ranking[0].run} ranks first."]
        if self.consensus is not None:
            lines.append(
                f"{counted(len(self.regions), 'distinct partition')}; the consensus has "
                f"{counted(len(self.consensus.clusters), 'cluster')}, "
                f"{len(self.consensus.everywhere)} of them found in every run."
            )
            lines.append(sentences.basis(self))
        return Document(sentences.title(self), [*lines, *self.notes])


def robustness(
    experiment: Experiment, tables: Iterable[Table] = (), *, run: Run | None = None
) -> list[Robustness]:
    """Say how far the runs of an experiment agree, for each of its tables.

    Weighted rows need their table: it is taken from `tables`, or else read again. The consensus
    takes its k and its numbering from `run`, by default the recommended one.
    """
    if not isinstance(experiment, Experiment):
        raise InputError(
            "robustness takes an experiment: a result's `.experiment`, or Store().experiment(ID)."
        )
    return [Robustness(**vars(each)) for each in computed.robustness(experiment, tables, run=run)]
