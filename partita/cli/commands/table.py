"""`partita table`."""

from typing import Any

import click

from partita.cli.options import given, json_option, running_options
from partita.cli.reading_options import reading_options
from partita.cli.report_options import report_options, reporter


@click.command("table")
@click.argument("file")
@click.option(
    "--model",
    metavar="FORMULA",
    multiple=True,
    help="A log-linear model: 'a*b + b*c', '.^2', independence or saturated. Repeatable.",
)
@click.option("--search", is_flag=True, help="Also search by BIC.  [default: if no model is named]")
@click.option(
    "--layout",
    metavar="rows|counts",
    help="Count the file's rows, or take it as a two-way table.  [default: by the data]",
)
@click.option("--export", metavar="FILE", help="Write the cells, with fitted counts and residuals.")
@reading_options
@running_options
@report_options
@json_option
def command(file: str, export: str | None, as_json: bool, **options: Any) -> None:
    """Test a contingency table, and fit log-linear models.

    FILE holds a row for each respondent, a row for each cell with its count in --weight, or a
    two-way table of counts.
    """
    from partita.api.tables import analyse_table
    from partita.cli.output import present
    from partita.cli.progress import waiting
    from partita.report.table.builder import with_all_cells

    force = options["force"]
    write_report = reporter(options, file)
    inputs = [file, options["store"] or "partita.db"]
    if export:
        from partita.api.export import check_export, write_frame

        check_export(export, inputs, force=force)
    with waiting() as progress:
        study = analyse_table(file, progress=progress, **given(options))
    if export and study.recommended:
        write_frame(
            study.recommended.cells.reset_index(allow_duplicates=True),
            export,
            inputs=inputs,
            force=force,
        )
    write_report(study.experiment, study.data)
    experiment = with_all_cells(study.experiment, study.data) if as_json else study.experiment
    present(experiment, study.data, as_json=as_json)
