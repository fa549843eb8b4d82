"""partita import"""  # noqa: N999 (a module is named after its command)

import click

from partita.cli.options import json_option, store_option


@click.command("import")
@click.argument("file", metavar="FILE.db")
@json_option
@store_option
def command(file: str, as_json: bool, store: str | None) -> None:
    """Merge another store into this one.

    Runs and experiments that are here already are not added again. No code is run.
    """
    from partita.api.store import Store
    from partita.cli.output import print_json
    from partita.cli.terminal import say
    from partita.core.wording import counted

    copied = Store(store).merge(file)
    if as_json:
        print_json(vars(copied))
        return
    experiments = counted(copied.new_experiments, "experiment")
    say(f"Added {experiments} and {counted(copied.new_runs, 'run')}.")
    if copied.known_runs:
        say(f"The store had {counted(copied.known_runs, 'run')} already.")
    for there, here in copied.experiments.items():
        if there != here:
            say(f"Experiment {there} of {file} is experiment {here} here.")
