"""`partita classes`."""

from typing import Any

import click

from partita.cli.options import (
    ONCE,
    Grouped,
    given,
    json_option,
    options_of,
)
from partita.cli.reporting import reporter
from partita.core.classes.options import ClassOptions
from partita.core.errors import InputError
from partita.core.options.reading import ReadOptions
from partita.core.options.running import ReportOptions, RunOptions


@click.command("classes", cls=Grouped)
@click.argument("file")
@options_of(ClassOptions, ReadOptions, RunOptions)
@click.option(
    "--export",
    metavar="FILE",
    help="Write each row's class: .csv, .xlsx, .sav or .parquet.",
    **ONCE,
)
@options_of(ReportOptions)
@json_option
def command(file: str, as_json: bool, export: str | None, **options: Any) -> None:
    """Find latent classes of respondents, and recommend how many.

    Each number of classes is fitted, the best are bootstrapped, and the best fit whose
    classes are distinct and stable is shown.
    """
    from partita.api.classes import select_classes
    from partita.api.export import check_export
    from partita.cli.output import present
    from partita.cli.progress import waiting
    from partita.cli.terminal import note

    force = options["force"]
    if export:
        check_export(export, [file, *options["plugin"], options["store"] or ""], force=force)
    write_report = reporter(options, file, export)
    with waiting() as progress:
        study = select_classes(file, progress=progress, **given(options))
    if export and study.recommended:
        study.recommended.export(export, force=force)
        note(f"Wrote the classes of k = {study.recommended.k} to {export}.")
    write_report(study.experiment, study.data)
    present(study.experiment, study.data, as_json=as_json)
    if export and not study.recommended:
        raise InputError(f"No fit is sound, so {export} was not written. Try fewer classes.")
