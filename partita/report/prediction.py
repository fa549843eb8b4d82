"""The document of `partita predict`: new rows with their classes."""

import pandas as pd

from partita.core.wording import counted
from partita.report.document import Column, Document, Table
from partita.report.formats import count

_MOST_ROWS = 30
_MOST_PROBABILITIES = 7


def document(rows: pd.DataFrame, *, with_rows: bool) -> Document:
    return Document("", lead=[_rows(rows), _sizes(rows)] if with_rows else [_sizes(rows)])


def _rows(rows: pd.DataFrame) -> Table:
    shown = rows.head(_MOST_ROWS)
    probabilities = shown.filter(regex=r"^probability_\d+$")
    if probabilities.shape[1] > _MOST_PROBABILITIES:
        probabilities = probabilities.max(axis=1).to_frame("probability")
    words = shown.iloc[:, :1].join(shown.filter(["class_name", "class"]))
    columns = [
        *(Column(name, 0 if name == "class" else None) for name in words.columns),
        *(Column(f"P({name[12:] or 'class'})", 3) for name in probabilities.columns),
    ]
    cells = words.astype(object).fillna("–").join(probabilities)
    rest = f"… and {len(rows) - len(shown):,} more. --export FILE or --json gives them all."
    notes = [rest] if len(rows) > len(shown) else []
    return Table("", columns, list(cells.itertuples(index=False)), notes)


def _sizes(rows: pd.DataFrame) -> Table:
    sizes, labels = rows["class"].value_counts(), rows.attrs["value_labels"]["class"]
    counts = {label: int(sizes.get(position, 0)) for position, label in labels.items()}
    return Table(
        f"{counted(int(sizes.sum()), 'row')} classified",
        [Column(""), Column("rows", count), Column("share", "{:.1%}".format)],
        [[label, n, n / sizes.sum()] for label, n in counts.items()],
    )
