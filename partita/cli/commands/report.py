"""`partita report`."""

from typing import Any

import click

from partita.cli.options import options_of, plugin_option, store_option
from partita.cli.reporting import reporter
from partita.core.options.figures import ProfileOptions
from partita.core.options.running import ReportOptions


@click.command("report")
@click.argument("experiment", metavar="[ID]", required=False)
@click.option("--run", type=int, metavar="ID", help="Show this run instead of the recommended one.")
@click.option("--data", metavar="FILE", help="Where the data are now, if they have moved.")
@options_of(ReportOptions)
@options_of(ProfileOptions)
@click.option("-o", "--output", metavar="FILE", help="The same as --report.")
@store_option
@plugin_option
def command(
    experiment: str | None, run: int | None, data: str | None, output: str | None, **options: Any
) -> None:
    """Write a page, LaTeX or plots for a stored experiment.

    ID is an experiment's id or name, as `partita experiments` lists them; by default the latest.
    The page is partita-ID.html unless you name another.
    """
    from partita.api.stored import moved_table, stored
    from partita.store import Store

    found, chosen = stored(Store(options["store"]), experiment, run)
    options["report"] = options["report"] or output
    if options["report"] is None and options["plots"] is None:
        options["report"] = f"partita-{found.id}.html"
    write = reporter(options, data)
    write(found, *([moved_table(found, data)] if data else []), chosen=chosen)
