"""Runs as the columns of one table, under the names that filters use."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from partita.core.experiment.run import Experiment, Run
from partita.store.listing import ListedRun

if TYPE_CHECKING:
    from partita.core.data.table import Dataset

_FIRST, _LAST = ("id", "analysis", "data", "status"), ("seconds", "tags", "error", "fingerprint")


def tabulate(runs: Sequence[ListedRun]) -> dict[str, list[Any]]:
    """The runs' values by name, None where lacking. A metric hides a parameter of its name."""
    own = {name: [getattr(run, name) for run in runs] for name in _FIRST + _LAST}
    own["tags"] = [", ".join(run.tags) for run in runs]
    params = dict.fromkeys(name for run in runs for name in run.params)
    metrics = dict.fromkeys(name for run in runs for name in run.metrics)
    columns = {name: own[name] for name in _FIRST}
    for name in params:
        title = f"params.{name}" if name in metrics or name in own else name
        columns[title] = [run.params.get(name) for run in runs]
    for name in metrics:
        values = [run.metrics.get(name) for run in runs]
        if name in params:
            given = columns[f"params.{name}"]
            values = [p if v is None else v for v, p in zip(values, given, strict=True)]
        columns[f"metrics.{name}" if name in own else name] = values
    return columns | {name: own[name] for name in _LAST}


def tabulate_experiment(experiment: Experiment) -> dict[str, list[Any]]:
    return tabulate([_listed(run, experiment.dataset_of(run)) for run in experiment.runs])


def _listed(run: Run, dataset: "Dataset") -> ListedRun:
    shared = "id", "analysis", "status", "error", "seconds", "params", "metrics", "fingerprint"
    own = {name: getattr(run, name) for name in shared}
    return ListedRun(**own, data=Path(dataset.origin).name, n=dataset.n, tags=())
