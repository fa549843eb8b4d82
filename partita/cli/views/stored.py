"""One run or one experiment from the store."""

from typing import Any

from partita.cli import output
from partita.cli.terminal import bullets, heading, note, print_table, say
from partita.core.data.table import Dataset
from partita.core.experiment.reproduction import code_versions
from partita.core.experiment.run import Experiment, Run
from partita.core.experiment.values import metric_text, options_text, params_text
from partita.core.wording import counted, listed
from partita.report.builders import builder_of, has_builder
from partita.report.document import Document
from partita.report.render.terminal import print_document
from partita.store import Store
from partita.store.remarks import Remarks


def show_run(store: Store, run_id: int, *, as_json: bool) -> None:
    run = store.run(run_id)
    dataset, remarks = store.dataset(run), store.remarks(run.id)
    holders = [each.id for each in store.list_experiments(run.id)]
    if as_json:
        facts = {"analysis": run.analysis, "data": dataset.origin, "n": dataset.n}
        facts |= {"reading": dataset.reading, "versions": code_versions(run)}
        facts |= {"experiments": holders, "seconds": run.seconds, **_remarks_document(remarks)}
        output.print_json(output.run_document(run, dataset) | facts)
        return
    say(f"Run {run.id}: {run.analysis}, {run.status}", "bold")
    _print_data(dataset)
    say(f"Parameters: {params_text(run.params, run.params) or 'none'}")
    say(f"Code: {', '.join(map(' '.join, code_versions(run).items()))}")
    say(f"Experiment{'s' * (len(holders) > 1)}: {listed(holders)}")
    if run.describes is not None:
        say(f"It is a follow-up of run {run.describes}.")
    print_remarks(remarks)
    for failure in run.failures:
        say(f"Run {failure.id} failed: {failure.error}")
    _print_results(run, dataset)


def _print_data(dataset: Dataset) -> None:
    origin = dataset.origin or "in memory"
    say(f"Data: {origin}, n = {dataset.n:,}, fingerprint {dataset.fingerprint[:6]}")
    if dataset.reading:
        say(f"Read with: {options_text(dataset.reading)}")


def _print_options(experiment: Experiment) -> None:
    """A sweep has options for each of its data sets."""
    datasets = {each.fingerprint: each for each in experiment.datasets}
    whole = {"fingerprint": experiment.datasets[0].fingerprint, "settings": experiment.settings}
    for part in experiment.settings.get("parts", [whole]):
        _print_data(datasets[part["fingerprint"]])
        if given := {k: v for k, v in part["settings"].items() if k != "plugin_sha256"}:
            say(f"Options: {options_text(given)}")


def _print_results(run: Run, dataset: Dataset) -> None:
    if run.metrics:
        heading("Metrics")
        cells = [(name, metric_text(value)) for name, value in run.metrics.items()]
        print_table(["metric", "value"], cells, left=1)
        if run.outcome.undefined:
            bullets(f"{name}: {reason}" for name, reason in run.outcome.undefined.items())
    if run.status == "done" and run.describes is None:
        if has_builder(run.analysis):
            say()
            entries = builder_of(run.analysis).run_entries(run, dataset)
            print_document(Document("", lead=entries), full=True)
        else:
            output.view(run.analysis).print_run(run, dataset)


def show_experiment(store: Store, wanted: str | None, *, robustness: bool, as_json: bool) -> None:
    experiment = store.experiment(wanted)
    remarks = store.remarks(experiment=experiment.id)
    if as_json:
        facts: dict[str, Any] = {"name": experiment.name, "status": experiment.status}
        facts |= {"settings": experiment.settings, **_remarks_document(remarks)}
        output.print_json(output.experiment_document(experiment, robustness=robustness) | facts)
        return
    say(f"Experiment {experiment.id}: {experiment.name} ({experiment.status})", "bold")
    _print_options(experiment)
    print_remarks(remarks)
    if experiment.status in ("running", "interrupted"):
        _print_unfinished(experiment)
    else:
        output.print_experiment(experiment, robustness=robustness)
    output.note_failures(experiment)


def _print_unfinished(experiment: Experiment) -> None:
    done = len(experiment.done)
    say(f"Done: {done:,} of {counted(len(experiment.runs), 'run')}.")
    say(f"`partita runs --experiment {experiment.id}` lists them.")
    if experiment.status == "interrupted":
        note("Repeat the command that began it to do the rest.")


def print_remarks(remarks: Remarks) -> None:
    if remarks.tags:
        say(f"Tags: {', '.join(remarks.tags)}")
    for written, text in remarks.notes:
        say(f"Note of {written.astimezone():%Y-%m-%d}: {text}")


def _remarks_document(remarks: Remarks) -> dict[str, Any]:
    notes = [{"written": written.isoformat(), "text": text} for written, text in remarks.notes]
    return {"tags": remarks.tags, "user_notes": notes}
