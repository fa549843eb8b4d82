"""`partita classes`."""

from typing import Any

import click

from partita.cli.latent import export_option, run_study
from partita.cli.options import Grouped, json_option, options_of
from partita.core.classes.options import ClassOptions
from partita.core.options.figures import ProfileOptions
from partita.core.options.reading import ReadOptions
from partita.core.options.running import ReportOptions, RunOptions


@click.command("classes", cls=Grouped)
@click.argument("file")
@options_of(ClassOptions, ReadOptions, RunOptions)
@export_option("row")
@options_of(ReportOptions)
@options_of(ProfileOptions)
@json_option
def command(file: str, as_json: bool, export: str | None, **options: Any) -> None:
    """Find latent classes of respondents, and recommend how many.

    Each number of classes is fitted, the best are bootstrapped, and the best fit whose
    classes are distinct and stable is shown.
    """
    from partita.api.classes import select_classes

    run_study(select_classes, file, as_json, export, options)
