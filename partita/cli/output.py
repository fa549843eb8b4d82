"""How a command hands an experiment to its user."""

import json
from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

import click

from partita.core.experiment.run import Experiment, Run
from partita.core.wording import listed
from partita.report.builders import has_builder

if TYPE_CHECKING:
    from partita.core.data.table import Dataset, Table
    from partita.report.subject import Subject

RUN_FAILED = 1


def view(analysis: str) -> ModuleType:
    return import_module(f"partita.cli.views.{analysis.partition('.')[0]}")


def print_json(document: Mapping[str, Any]) -> None:
    click.echo(json.dumps(document, allow_nan=False))


def _subject(experiment: Experiment, table: "Table | None", robustness: bool) -> "Subject":
    """The terminal is the user's own, so it names rows; but it reads no file again."""
    from partita.report.subject import Subject

    tables = [] if table is None else [table]
    return Subject(experiment, tables, row_names=True, may_read=False, with_robustness=robustness)


def run_document(run: Run, dataset: "Dataset") -> dict[str, Any]:
    from partita.report.render.json import run_json

    found = run_json(run, dataset)
    if run.status == "done" and run.describes is None and not has_builder(run.analysis):
        found |= view(run.analysis).run_json(run, dataset)
    return found


def experiment_document(
    experiment: Experiment, table: "Table | None" = None, *, robustness: bool = False
) -> dict[str, Any]:
    from partita.core.experiment.sweeps.robustness import is_study
    from partita.report.render.json import experiment_json

    found = experiment_json(_subject(experiment, table, robustness))
    found["runs"] = [run_document(run, experiment.dataset_of(run)) for run in experiment.runs]
    if robustness or is_study(experiment):
        found["robustness"] = view("robustness").documents(experiment, table)
    return found


def print_experiment(
    experiment: Experiment, table: "Table | None" = None, *, robustness: bool = False
) -> None:
    from partita.core.experiment.sweeps.robustness import is_study
    from partita.report.assembly import documents
    from partita.report.render.terminal import print_document

    if has_builder(experiment.analysis):
        for at, document in enumerate(documents(_subject(experiment, table, robustness))):
            if at:
                click.echo()
            print_document(document)
    else:
        view(experiment.analysis).print_experiment(experiment, table)
    if robustness or is_study(experiment):
        view("robustness").print_answers(experiment, table)


def note_failures(experiment: Experiment) -> bool:
    """Name the runs that failed, by reason, and say whether there are any."""
    from partita.cli.terminal import note

    by_reason = experiment.failures
    for reason, ids in by_reason.items():
        note(f"{'Runs' if len(ids) > 1 else 'Run'} {listed(ids)} failed: {reason}")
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
