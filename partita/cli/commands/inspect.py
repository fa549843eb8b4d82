"""`partita inspect`."""

from typing import Any

import click

from partita.cli.options import given, json_option, options_of
from partita.core.options.panels import PanelOptions
from partita.core.options.reading import ReadOptions


@click.command("inspect")
@click.argument("file")
@click.option("--group", metavar="COL", help="Give intraclass correlations within these groups.")
@options_of(PanelOptions, ReadOptions)
@json_option
def command(file: str, as_json: bool, **options: Any) -> None:
    """See how a file is read: types, answers and what is missing.

    FILE is delimited text (- for standard input), a workbook, an SPSS, Stata or SAS file, or
    Parquet. Every analysis reads it the same way, with the same options.
    """
    from partita.api.inspection import inspect
    from partita.cli.output import print_json
    from partita.report import inspection
    from partita.report.render.terminal import print_document

    found = inspect(file, **given(options))
    if as_json:
        print_json(inspection.as_json(found))
    else:
        print_document(found.document())
