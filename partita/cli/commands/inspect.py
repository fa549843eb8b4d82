"""`partita inspect`."""

from typing import Any

import click

from partita.cli.options import given, json_option
from partita.cli.reading_options import reading_options


@click.command("inspect")
@click.argument("file")
@click.option("--group", metavar="COL", help="Give intraclass correlations within these groups.")
@reading_options
@json_option
def command(file: str, as_json: bool, **options: Any) -> None:
    """See how a file is read: types, answers and what is missing.

    FILE is delimited text (- for standard input), a workbook, an SPSS, Stata or SAS file, or
    Parquet. Every analysis reads it the same way, with the same options.
    """
    from partita.api.inspection import inspect
    from partita.cli.views.inspection import show_inspection

    show_inspection(inspect(file, **given(options)), as_json=as_json)
