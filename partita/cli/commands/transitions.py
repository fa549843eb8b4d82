"""`partita transitions`."""

from typing import Any

import click

from partita.cli.latent import export_option, run_study
from partita.cli.options import Grouped, json_option, options_of
from partita.core.options.figures import ProfileOptions
from partita.core.options.reading import ReadOptions
from partita.core.options.running import ReportOptions, RunOptions
from partita.core.transitions.options import TransitionOptions


@click.command("transitions", cls=Grouped)
@click.argument("file")
@options_of(TransitionOptions, ReadOptions, RunOptions)
@export_option("person and wave")
@options_of(ReportOptions)
@options_of(ProfileOptions)
@json_option
def command(file: str, as_json: bool, export: str | None, **options: Any) -> None:
    """Find the classes in a panel, and how people move between them.

    Give a long file with --id and --time, or a wide one with --wave. The number of classes is
    chosen as for `partita classes`.
    """
    from partita.api.transitions import select_transitions

    run_study(select_transitions, file, as_json, export, options)
