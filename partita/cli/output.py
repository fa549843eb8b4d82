"""How a command hands an experiment to its user.

Each analysis has a module in `views` with three functions:

- `print_experiment(experiment, table=None)`: the whole answer;
- `print_run(run, dataset)`: one run;
- `run_json(run, dataset)`: the keys that the analysis adds to a run's JSON object.
"""

import json
from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

import click

from partita.core.experiment.run import Experiment, Run
from partita.core.wording import listed

if TYPE_CHECKING:
    from partita.core.data.table import Dataset, Table

RUN_FAILED = 1


def view(analysis: str) -> ModuleType:
    return import_module(f"partita.cli.views.{analysis.partition('.')[0]}")


def print_json(document: Mapping[str, Any]) -> None:
    click.echo(json.dumps(document, allow_nan=False))


def run_document(run: Run, dataset: "Dataset") -> dict[str, Any]:
    document: dict[str, Any] = {
        "id": run.id,
        "status": run.status,
        "params": run.params,
        "metrics": run.metrics,
    }
    if run.failures:
        document["error"] = " ".join(failure.error for failure in run.failures)
    if run.outcome.undefined:
        document["undefined"] = run.outcome.undefined
    has_view = run.status == "done" and run.describes is None
    return document | (view(run.analysis).run_json(run, dataset) if has_view else {})


def experiment_document(
    experiment: Experiment, table: "Table | None" = None, *, robustness: bool = False
) -> dict[str, Any]:
    from partita.core.experiment.sweeps.robustness import is_study

    datasets = experiment.datasets
    document = {
        "experiment": experiment.id,
        "n": datasets[0].n if len(datasets) == 1 else None,
        "recommended": experiment.conclusion.recommended,
        "reasons": experiment.conclusion.reasons,
        "notes": [line for dataset in datasets for line in dataset.notes],
        **experiment.conclusion.details,
        "runs": [run_document(run, experiment.dataset_of(run)) for run in experiment.runs],
    }
    if robustness or is_study(experiment):
        document["robustness"] = view("robustness").documents(experiment, table)
    return document


def print_experiment(
    experiment: Experiment, table: "Table | None" = None, *, robustness: bool = False
) -> None:
    from partita.core.experiment.sweeps.robustness import is_study

    view(experiment.analysis).print_experiment(experiment, table)
    if robustness or is_study(experiment):
        view("robustness").print_answers(experiment, table)


def note_failures(experiment: Experiment) -> bool:
    """Name the runs that failed, by reason, and say whether there are any."""
    from partita.cli.terminal import note

    by_reason = experiment.failures
    for reason, ids in by_reason.items():
        note(f"Run{'s' * (len(ids) > 1)} {listed(ids)} failed: {reason}")
    return bool(by_reason)


def present(experiment: Experiment, table: "Table | None", *, as_json: bool) -> None:
    """Print a new experiment, and exit with status 1 if one of its runs failed."""
    from partita.cli.terminal import note

    for dataset in experiment.datasets:
        source = f"{dataset.origin}: " if len(experiment.datasets) > 1 else ""
        for line in dataset.notes:
            note(source + line)
    if as_json:
        print_json(experiment_document(experiment, table))
    else:
        print_experiment(experiment, table)
    if note_failures(experiment):
        note("Add --retry-failed to do failed runs again.")
        raise click.exceptions.Exit(RUN_FAILED)
