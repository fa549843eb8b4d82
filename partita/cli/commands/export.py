"""partita export"""

import click

from partita.cli.options import ONCE, json_option, store_option


@click.command("export")
@click.argument("file", metavar="FILE.db")
@click.argument("experiments", metavar="[EXPERIMENT]...", nargs=-1)
@click.option("--experiment", "more", metavar="ID_OR_NAME", multiple=True, help="One more.")
@click.option("--where", metavar="FILTER", help="Those that meet this filter.", **ONCE)
@click.option("--force", is_flag=True, help="Replace a file that partita did not export.")
@json_option
@store_option
def command(
    file: str,
    experiments: tuple[str, ...],
    more: tuple[str, ...],
    where: str | None,
    force: bool,
    as_json: bool,
    store: str | None,
) -> None:
    """Write experiments to a store of their own.

    Each is an id or a name from `partita experiments`; with none, all are written. Ids are kept.
    """
    from partita.api.store import Store
    from partita.cli.output import print_json
    from partita.cli.terminal import say
    from partita.core.wording import counted

    copied = Store(store).export(file, *experiments, *more, where=where, force=force)
    if as_json:
        print_json(vars(copied))
    else:
        experiments_text = counted(copied.new_experiments, "experiment")
        say(f"Wrote {experiments_text} with {counted(copied.new_runs, 'run')} to {file}.")
        say("It holds your notes, the paths of your files and each row's class, but no answers.")
