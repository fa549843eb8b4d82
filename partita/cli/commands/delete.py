"""partita delete"""

import click

from partita.cli.options import experiment_option, store_option


@click.command("delete")
@click.argument("experiments", metavar="EXPERIMENT...", nargs=-1)
@experiment_option
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@store_option
def command(
    experiments: tuple[str, ...], experiment: str | None, yes: bool, store: str | None
) -> None:
    """Delete experiments and free their space.

    Each is an id or a name from `partita experiments`. Runs that another experiment uses stay.
    """
    from partita.cli.terminal import note, say
    from partita.core.wording import counted
    from partita.store import Store

    wanted = [*experiments, *([] if experiment is None else [experiment])]
    if not wanted:
        raise click.UsageError("Name an experiment. `partita experiments` lists them.")
    opened = Store(store)
    deletion = opened.delete(*wanted, dry_run=True)
    if not yes:
        for number, name in deletion.names.items():
            note(f"Experiment {number}: {name}")
        question = f"Delete for good, with {counted(deletion.deleted, 'run')}?"
        click.confirm(question, abort=True, err=True)
    deletion = opened.delete(*deletion.names)
    say(
        f"Deleted {counted(len(deletion.names), 'experiment')} and "
        f"{counted(deletion.deleted, 'run')}."
    )
    if deletion.spared:
        say(f"Kept {counted(deletion.spared, 'run')} that other experiments use.")
