"""What coefficients need of a column, and what users are told if it lacks it."""

from partita.core.errors import InputError
from partita.core.table import Table
from partita.core.trees.auto import is_unordered


def require_order(table: Table, coefficient: str) -> None:
    for column in filter(is_unordered, table.columns):
        raise InputError(
            f"Coefficient {coefficient!r} needs numbers or ordered answers, but column "
            f"{column.name!r} holds {len(column.categories)} categories that have no order. "
            f"Use --coefficient mixed, or leave it out: --exclude {column.name!r}."
        )
