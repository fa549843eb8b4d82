"""Latent classes in the terminal."""

from typing import Any

from partita.cli.terminal import bullets, heading, say
from partita.cli.views.exhibits import print_exhibit, print_exhibits
from partita.core.classes import exhibits
from partita.core.classes.estimation.spec import flags_of
from partita.core.classes.findings import findings_of
from partita.core.classes.selection.choice import headline
from partita.core.classes.summary import named_class_rows
from partita.core.data.table import Dataset, Table
from partita.core.experiment.run import Experiment, Run

_MOST_VARIABLES_SHOWN = 40


def print_experiment(experiment: Experiment, table: Table | None = None) -> None:
    print_exhibits(exhibits.comparison(experiment))
    chosen = experiment.recommended
    if experiment.conclusion.reasons:
        heading(headline(chosen))
        bullets(experiment.conclusion.reasons)
    if chosen is not None:
        print_exhibit(exhibits.classes(chosen))
        _print_answers(chosen, experiment.dataset_of(chosen), _MOST_VARIABLES_SHOWN)
        print_exhibits(exhibits.further(chosen, details=False))


def print_run(run: Run, dataset: Dataset) -> None:
    print_exhibit(exhibits.classes(run))
    _print_answers(run, dataset, len(dataset.variables))
    print_exhibits(exhibits.further(run))


def run_json(run: Run, dataset: Dataset) -> dict[str, Any]:
    artifacts = run.outcome.artifacts
    return {
        "flags": flags_of(run),
        "classes": named_class_rows(run),
        "profiles": artifacts.get("profiles"),
        "discriminative_power": artifacts.get("discriminative_power"),
        **{finding.key: finding.rows for finding in findings_of(run)},
    }


def _print_answers(run: Run, dataset: Dataset, most_variables: int) -> None:
    power = exhibits.power_of(run)
    variables = sorted(dataset.variables, key=lambda variable: -power.get(variable.name, 0))
    shown = [variable.name for variable in variables[:most_variables]]
    print_exhibit(exhibits.answers(run, dataset, shown))
    if len(shown) < len(variables):
        say(f"These are {len(shown)} of {len(variables)} items; `partita show {run.id}` has all.")
    if labelled := [each for each in dataset.variables if each.label and each.name in shown]:
        heading("Items")
        bullets(f"{each.name}: {each.label}" for each in labelled)
