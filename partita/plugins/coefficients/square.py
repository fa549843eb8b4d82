"""Reading a symmetric matrix from a table that holds it whole or as one triangle."""

import numpy as np

from partita.core.data.table import Table
from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.numerics.arrays import Floats
from partita.core.wording import counted

TOLERANCE = 1e-6


def read_square(table: Table) -> Floats:
    """The matrix of the table's columns. Only its diagonal may be NaN."""
    if table.weighting != "none":
        raise InputError(
            f"The rows of a matrix have no weights. Drop the weight; {option('n')} gives its n."
        )
    for column in table.columns:
        if column.categories and not column.scores:
            word = next((word for word in column.categories if not _is_number(word)), "")
            raise InputError(
                f"A matrix holds only numbers, but column {column.name!r} holds {word!r}. Remove "
                "marks such as * from it, or if it names the rows, give "
                f"{option('id', column.name)}."
            )
    return _mirrored(_placed(table), table.names)


def _is_number(word: str) -> bool:
    return word.lstrip("+-").replace(".", "", 1).isdigit()


def _placed(table: Table) -> Floats:
    """Match rows to columns, by name where possible and else by position."""
    names, values = table.names, table.numbers()
    labels = [] if table.row_labels is None else [str(label).strip() for label in table.row_labels]
    row_of = {label: row for row, label in enumerate(labels)}
    chosen = table.reading.get("columns") or table.reading.get("exclude")
    if row_of.keys() >= set(names) and (chosen or table.rows == len(names)):
        return values[[row_of[name] for name in names]]
    if table.rows != len(table.columns):
        raise InputError(
            f"A matrix must be square, but this has {counted(table.rows, 'row')} and "
            f"{counted(len(table.columns), 'column')} of values. Give each variable a row and a "
            f"named column; or, if the rows are respondents, drop {option('matrix', True)}."
        )
    return values


def _mirrored(matrix: Floats, names: list[str]) -> Floats:
    above = np.triu(np.ones(matrix.shape, bool), 1)
    for triangle in (above, above.T):
        if not matrix[triangle].any():
            matrix[triangle] = np.nan
            break
    largest = np.fmax.reduce(np.abs(matrix), axis=None)
    for first, second in np.argwhere(np.abs(matrix - matrix.T) > TOLERANCE * largest)[:1]:
        raise InputError(
            f"The matrix is not symmetric: {names[first]!r} and {names[second]!r} have both "
            f"{matrix[first, second]:g} and {matrix[second, first]:g}. Correct one of them, or "
            "give only the lower triangle."
        )
    matrix = np.fmax(matrix, matrix.T)
    for first, second in np.argwhere(np.isnan(matrix) & above)[:1]:
        raise InputError(
            f"The matrix has no value for {names[first]!r} and {names[second]!r}. Fill it in on "
            f"both sides of the diagonal, or leave one of them out with {option('exclude')}."
        )
    return np.asarray(matrix)
