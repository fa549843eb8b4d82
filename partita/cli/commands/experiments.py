"""partita experiments"""

import click

from partita.cli.options import json_option, store_option


@click.command("experiments")
@json_option
@store_option
def command(store: str | None, as_json: bool) -> None:
    """List stored experiments."""
    from partita.cli.output import print_json
    from partita.report import listings
    from partita.report.render.terminal import print_document
    from partita.store import Store

    opened = Store(store)
    if as_json:
        print_json(listings.experiments_json(opened.list_experiments()))
    else:
        print_document(listings.experiments_document(opened.list_experiments(), opened.name))
