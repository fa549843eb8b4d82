"""partita show"""

import click

from partita.cli.options import experiment_option, json_option, store_option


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
    from partita.cli.views import stored
    from partita.store import Store

    if run is None:
        stored.show_experiment(Store(store), experiment, robustness=robustness, as_json=as_json)
    elif experiment is not None or robustness:
        raise click.UsageError("ID names a run. Leave it out with --experiment or --robustness.")
    else:
        stored.show_run(Store(store), run, as_json=as_json)
