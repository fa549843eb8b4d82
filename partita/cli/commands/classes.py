"""`partita classes`."""

from typing import Any

import click

from partita.cli.inference_options import inference_options
from partita.cli.options import given, grid_options, json_option, running_options
from partita.cli.reading_options import reading_options
from partita.cli.report_options import report_options, reporter
from partita.core.errors import InputError


@click.command("classes")
@click.argument("file")
@click.option("--k", metavar="N|N-M", help="Numbers of classes to try.  [default: 1-10]")
@click.option(
    "--model",
    metavar="NAMES",
    help="categorical, gaussian, poisson, mixed.  [default: by the columns' types]",
)
@click.option("--structure", metavar="NAMES", help="A plugin's way to distribute the classes.")
@click.option(
    "--bootstrap",
    type=int,
    metavar="N",
    help="Resamples for stability; 0 skips it.  [default: 100]",
)
@click.option(
    "--starts", type=int, metavar="N", help="Exactly N random starts, instead of the search."
)
@click.option(
    "--tol", type=float, metavar="X", help="A start ends when a step gains less log-likelihood."
)
@click.option(
    "--blrt", type=int, metavar="N", help="Test each k against k − 1 on N simulated samples."
)
@click.option(
    "--select-variables", is_flag=True, help="Leave out items that do not separate the classes."
)
@click.option("--truth", metavar="COL", help="Known labels to compare the classes with.")
@inference_options
@reading_options
@grid_options
@running_options
@click.option(
    "--export", metavar="FILE", help="Write each row's class: .csv, .xlsx, .sav or .parquet."
)
@report_options
@json_option
def command(file: str, as_json: bool, export: str | None, **options: Any) -> None:
    """Find latent classes of respondents, and recommend how many.

    Each number of classes is fitted, a shortlist is bootstrapped, and the best fit whose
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
