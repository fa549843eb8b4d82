"""partita compare"""

import click

from partita.cli.options import json_option, store_option


@click.command("compare")
@click.argument("runs", metavar="ID ID...", type=int, nargs=-1)
@json_option
@store_option
def command(runs: tuple[int, ...], as_json: bool, store: str | None) -> None:
    """Compare stored runs and their partitions."""
    from partita.api.comparing import compare
    from partita.cli.output import print_json
    from partita.report.render.terminal import print_document

    found = compare(*runs, store=store)
    if as_json:
        print_json(found.as_json())
    else:
        print_document(found.document())
