"""`partita predict`."""

from typing import Any

import click

from partita.cli.options import (
    given,
    json_option,
    options_of,
)
from partita.core.options.reading import FileOptions
from partita.core.options.running import PredictOptions


@click.command("predict")
@click.argument("run", metavar="ID", type=int)
@click.argument("file")
@options_of(PredictOptions, FileOptions)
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
