"""partita tag"""

import click

from partita.cli.options import experiment_option, store_option


@click.command("tag")
@click.argument("words", metavar="[ID] [TAG]...", nargs=-1)
@experiment_option
@click.option("--remove", metavar="TAG", multiple=True, help="Take a tag away. Repeatable.")
@click.option("--note", metavar="TEXT", help="Add a note.")
@click.option("--clear-notes", is_flag=True, help="Take all earlier notes away.")
@store_option
def command(
    words: tuple[str, ...],
    experiment: str | None,
    remove: tuple[str, ...],
    note: str | None,
    clear_notes: bool,
    store: str | None,
) -> None:
    """Put tags and notes on a run or an experiment.

    \b
    partita tag 17 final --note "Table 2 of the paper"
    partita tag --experiment 4 pilot
    """
    from partita.cli.terminal import say
    from partita.report.stored import remark_lines
    from partita.store import Store

    run, tags = None, words
    if experiment is None:
        if not words:
            raise click.UsageError("Give a run's id, or --experiment.")
        run, tags = click.INT(words[0]), words[1:]
    opened = Store(store)
    if tags or remove or clear_notes or note is not None:
        opened.tag(
            run, tags, remove=remove, note=note, clear_notes=clear_notes, experiment=experiment
        )
    remarks = opened.remarks(run, experiment=experiment)
    for line in remark_lines(remarks) or ["No tags or notes."]:
        say(line)
