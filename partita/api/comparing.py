"""`partita.compare`: stored runs side by side."""

from pathlib import Path

from partita.core.errors import InputError
from partita.report.comparison import Comparison, compare_runs
from partita.store import Store

_MOST_RUNS = 50


def compare(*runs: int, store: str | Path | None = None) -> Comparison:
    """The parameters in which runs differ, their metrics, and how far their partitions agree."""
    if not 2 <= len(runs) <= _MOST_RUNS:
        raise InputError(
            f"Give from 2 to {_MOST_RUNS} run ids to compare, not {len(runs)}. For a whole "
            "experiment, use `partita show --experiment ID --robustness`."
        )
    opened = Store(store)
    found = [opened.run(run) for run in runs]
    return compare_runs(found, [opened.dataset(run) for run in found])
