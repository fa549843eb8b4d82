"""`partita predict`."""

from typing import Any

import click

from partita.cli.options import force_option, given, json_option, plugin_option, store_option
from partita.cli.reading_options import file_options, id_option, keep_option, missing_option


@click.command("predict")
@click.argument("run", metavar="ID", type=int)
@click.argument("file")
@click.option("--export", metavar="FILE", help="Write every row to .csv, .xlsx, .sav or .parquet.")
@force_option
@id_option
@missing_option
@keep_option
@file_options
@store_option
@plugin_option
@json_option
def command(run: int, file: str, as_json: bool, **options: Any) -> None:
    """Classify new rows with a stored model.

    ID is a run of `partita classes`. Columns are matched by name and answers by label, and the
    run's own missing codes, recoding and reversing are applied.
    """
    from partita.api.prediction import predict_rows
    from partita.cli.output import print_json
    from partita.cli.terminal import note
    from partita.core.wording import counted
    from partita.report.prediction import document
    from partita.report.render.terminal import print_document

    prediction = predict_rows(run, file, given(options))
    rows, exported = prediction.rows, options["export"]
    for line in prediction.notes:
        note(line)
    if exported:
        note(f"Wrote {counted(len(rows), 'row')} to {exported}.")
    if as_json:
        records = rows.astype(object).where(rows.notna(), None).to_dict("records")
        print_json({"run": run, "notes": prediction.notes, "rows": records})
    else:
        print_document(document(rows, with_rows=not exported))
