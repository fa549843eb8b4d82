"""partita show"""

from typing import TYPE_CHECKING

import click

from partita.cli.options import experiment_option, json_option, store_option

if TYPE_CHECKING:
    from partita.store import Store


@click.command("show")
@click.argument("run", metavar="[ID]", type=int, required=False)
@experiment_option
@click.option("--robustness", is_flag=True, help="Say how far an experiment's runs agree.")
@json_option
@store_option
def command(
    run: int | None, experiment: str | None, robustness: bool, as_json: bool, store: str | None
) -> None:
    """Show a stored run, or an experiment.

    ID is a run's, as `partita runs` lists it. With neither, the latest experiment is shown.
    """
    from partita.store import Store

    if run is None:
        _show_experiment(Store(store), experiment, robustness=robustness, as_json=as_json)
    elif experiment is not None or robustness:
        raise click.UsageError("ID names a run. Leave it out with --experiment or --robustness.")
    else:
        _show_run(Store(store), run, as_json=as_json)


def _show_run(store: "Store", run_id: int, *, as_json: bool) -> None:
    from partita.cli.output import print_json
    from partita.report import stored
    from partita.report.render.terminal import print_document

    run = store.run(run_id)
    dataset, remarks = store.dataset(run), store.remarks(run.id)
    holders = [each.id for each in store.list_experiments(run.id)]
    if as_json:
        from partita.report.render.json import run_json

        print_json(run_json(run, dataset) | stored.run_facts(run, dataset, holders, remarks))
    else:
        print_document(stored.run_document(run, dataset, holders, remarks), full=True)


def _show_experiment(
    store: "Store", wanted: str | None, *, robustness: bool, as_json: bool
) -> None:
    from partita.cli import output
    from partita.cli.terminal import note
    from partita.report import stored
    from partita.report.render.terminal import print_document

    experiment = store.experiment(wanted)
    remarks = store.remarks(experiment=experiment.id)
    if as_json:
        found = output.experiment_document(experiment, robustness=robustness)
        output.print_json(found | stored.experiment_facts(experiment, remarks))
        return
    print_document(stored.experiment_header(experiment, remarks))
    if experiment.status == "interrupted":
        note("Repeat the command that began it to do the rest.")
    elif experiment.status != "running":
        click.echo()
        output.print_experiment(experiment, robustness=robustness)
    output.note_failures(experiment)
