"""New rows with their classes."""

import pandas as pd

from partita.api.prediction import Prediction
from partita.cli.output import print_json
from partita.cli.terminal import heading, note, print_table, say
from partita.core.wording import counted, number

_MOST_ROWS = 30
_MOST_PROBABILITIES = 7


def show_prediction(
    run: int, prediction: Prediction, *, exported: str | None, as_json: bool
) -> None:
    rows = prediction.rows
    for line in prediction.notes:
        note(line)
    if exported:
        note(f"Wrote {counted(len(rows), 'row')} to {exported}.")
    if as_json:
        records = rows.astype(object).where(rows.notna(), None).to_dict("records")
        print_json({"run": run, "notes": prediction.notes, "rows": records})
        return
    if not exported:
        _print_rows(rows)
    _print_sizes(rows)


def _print_rows(rows: pd.DataFrame) -> None:
    shown = rows.head(_MOST_ROWS)
    probabilities = shown.filter(regex=r"^probability_\d+$")
    if probabilities.shape[1] > _MOST_PROBABILITIES:
        probabilities = probabilities.max(axis=1).to_frame("probability")
    words = shown.iloc[:, :1].join(shown.filter(["class_name", "class"]))
    headers = [*words.columns, *(f"P({n[12:] or 'class'})" for n in probabilities.columns)]
    cells = words.astype(object).fillna("–").join(probabilities.map(number, digits=3))
    print_table(headers, cells.itertuples(index=False), left=words.shape[1] - 1)
    if len(rows) > len(shown):
        say(f"… and {len(rows) - len(shown):,} more. --export FILE or --json gives them all.")


def _print_sizes(rows: pd.DataFrame) -> None:
    sizes, labels = rows["class"].value_counts(), rows.attrs["value_labels"]["class"]
    heading(f"{counted(int(sizes.sum()), 'row')} classified")
    counts = {label: int(sizes.get(position, 0)) for position, label in labels.items()}
    lines = [[label, f"{n:,}", f"{n / sizes.sum():.1%}"] for label, n in counts.items()]
    print_table(["", "rows", "share"], lines, left=1)
