"""`partita name`."""

import click

from partita.cli.options import store_option


@click.command("name")
@click.argument("run", metavar="ID", type=int)
@click.argument("words", metavar="[NAME]...", nargs=-1)
@click.option("--order", metavar="3,1,2", help="The order to show them in, by number or name.")
@click.option("--reset", is_flag=True, help="Forget the earlier names and order.")
@store_option
def command(
    run: int, words: tuple[str, ...], order: str | None, reset: bool, store: str | None
) -> None:
    """Name or reorder the classes of a run, for all later output.

    \b
    partita name 4 Thriving Unconvinced Lonely Struggling
    partita name 4 "2=Let down by teaching" --order 1,3,2,4
    """
    from partita.api.naming import name_classes
    from partita.core.classes.naming import renamed
    from partita.core.parsing import names
    from partita.report.document import Column, Document, Table
    from partita.report.render.terminal import print_document
    from partita.store import Store

    pairs = [word.partition("=") for word in words]
    numbered = {int(n): name for n, equals, name in pairs if equals and n.strip().isdecimal()}
    if 0 < len(numbered) < len(words):
        raise click.UsageError("Give every name in turn, or each once as NUMBER=NAME.")
    opened = Store(store)
    found = opened.run(run)
    if reset:
        found.class_names.clear()
    if words or order or reset:
        name_classes(found, opened, numbered or words, names(order))
    rows = [
        [c, name or "–", found.own.levels["share"][c - 1]] for c, name in renamed(found).items()
    ]
    columns = [Column("class"), Column("name"), Column("share", 3)]
    print_document(Document("", lead=[Table("", columns, rows)]))
