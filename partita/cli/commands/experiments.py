"""partita experiments"""

import click

from partita.cli.options import json_option, store_option


@click.command("experiments")
@json_option
@store_option
def command(store: str | None, as_json: bool) -> None:
    """List stored experiments."""
    from partita.cli.views import listings
    from partita.store import Store

    opened = Store(store)
    if as_json:
        listings.print_experiments_json(opened.list_experiments())
    else:
        listings.print_experiments(opened.list_experiments(), opened.name)
