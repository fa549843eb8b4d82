"""`partita.compare`: stored runs side by side."""

from pathlib import Path

from partita.core.errors import InputError
from partita.core.experiment.comparison import Comparison, compare_runs
from partita.core.experiment.comparison_exhibits import exhibits, verdict
from partita.core.experiment.values import param_text
from partita.core.wording import listed
from partita.store import Store

_MOST_RUNS = 50


class Compared(Comparison):
    """A comparison that shows itself at a prompt and in a notebook."""

    def __repr__(self) -> str:
        differing = (f"{name}: {', '.join(map(param_text, v))}" for name, v in self.params.items())
        head = f"Runs {listed(run.id for run in self.runs)}"
        return "\n".join([head, *differing, *map(verdict, self.pairs)])

    def _repr_html_(self) -> str:
        from partita.report.document import Document
        from partita.report.outline import entries
        from partita.report.render.html import notebook_html

        return notebook_html([Document("", lead=entries(exhibits(self)))])


def compare(*runs: int, store: str | Path | None = None) -> Compared:
    """The parameters in which runs differ, their metrics, and how far their partitions agree."""
    if not 2 <= len(runs) <= _MOST_RUNS:
        raise InputError(
            f"Give from 2 to {_MOST_RUNS} run ids to compare, not {len(runs)}. For a whole "
            "experiment, use `partita show --experiment ID --robustness`."
        )
    opened = Store(store)
    found = [opened.run(run) for run in runs]
    return Compared(**vars(compare_runs(found, [opened.dataset(run) for run in found])))
