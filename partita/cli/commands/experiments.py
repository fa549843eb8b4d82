"""partita experiments"""

import click

from partita.cli.options import ONCE, json_option, store_option


@click.command("experiments")
@click.option(
    "--where",
    metavar="FILTER",
    help="Such as \"name contains 'pilot' and date >= 2027-03\".",
    **ONCE,
)
@json_option
@store_option
def command(where: str | None, store: str | None, as_json: bool) -> None:
    """List stored experiments."""
    from partita.cli.output import print_json
    from partita.report import listings
    from partita.report.render.terminal import print_document
    from partita.store import Store

    opened = Store(store)
    found = opened.list_experiments(where=where)
    if as_json:
        print_json(listings.experiments_json(found))
    elif where and not found:
        click.echo("No experiment meets the filter.")
    else:
        print_document(listings.experiments_document(found, opened.name))
