"""Finding the data of a stored run again."""

from pathlib import Path

from partita.core.data.table import Dataset, Table
from partita.core.errors import InputError


class DataUnavailableError(InputError):
    """The data of a stored run are gone, or are no longer the same."""


def read_again(dataset: Dataset, data: object = None) -> Table:
    """The very table that `dataset` describes, from its origin or from `data`."""
    # It loads pandas, which showing a stored run does without.
    from partita.core.reading import read_table

    if data is None:
        if not dataset.origin:
            raise DataUnavailableError("The data came from memory, and the store keeps no answers.")
        if not Path(dataset.origin).exists():
            raise DataUnavailableError(f"The file {dataset.origin} is gone.")
        data = dataset.origin
    changed = f"The file {data} has" if isinstance(data, str | Path) else "The data have"
    try:
        table = data if isinstance(data, Table) else read_table(data, **dataset.reading)
    except InputError as error:
        raise DataUnavailableError(
            f"{changed} changed or cannot be read: {error.marked}"
        ) from error
    if table.fingerprint != dataset.fingerprint:
        raise DataUnavailableError(f"{changed} changed: {_difference(dataset, table.dataset)}.")
    return table


def _difference(then: Dataset, now: Dataset) -> str:
    if then.rows != now.rows:
        return f"there were {then.rows:,} rows, and there are {now.rows:,}"
    if [each.name for each in then.variables] != [each.name for each in now.variables]:
        return "the columns are not the same"
    return "some values or their order are not the same"
