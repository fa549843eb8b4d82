"""Finding the data of a stored run again."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from partita.core.data.confinement import is_readable
from partita.core.data.table import Dataset, Table
from partita.core.errors import InputError
from partita.core.experiment.run import Run
from partita.core.version import __version__

SIMULATED = "simulated data"
"""The origin of data that each run draws for itself."""


class DataUnavailableError(InputError):
    """The data of a stored run are gone, or are no longer the same."""


def stand_in(n: float) -> Table:
    """The table of runs that draw their own n respondents. It has no columns."""
    return Table(columns=(), weights=np.array([float(n)]), origin=SIMULATED)


def read_again(dataset: Dataset, data: object = None) -> Table:
    """The very table that `dataset` describes, from its origin or from `data`."""
    table = _read(dataset, data)
    if table.checksum != dataset.checksum:
        raise _changed(dataset, data, f": {_difference(dataset, table.dataset)}.")
    return table


class Inputs:
    """Finds the tables of runs in the files of their experiments, each of which is read once.

    A file will do as long as the columns that the run reads are unchanged.
    """

    def __init__(self, datasets: Sequence[Dataset], data: object = None) -> None:
        has_several = len({each.checksum for each in datasets}) > 1
        self._datasets = datasets
        self._sources = [data, None] if has_several and data is not None else [data]
        self._read: dict[tuple[int, int], Table] = {}

    def of(self, run: Run) -> Table:
        faults = []
        for source, dataset in product(self._sources, self._datasets):
            if dataset.fingerprint != run.fingerprint:
                continue
            try:
                if (at := (id(source), id(dataset))) not in self._read:
                    self._read[at] = _read(dataset, source)
            except DataUnavailableError as fault:
                faults.append(fault)
                continue
            table = self._read[at]
            if table.with_extras(run.extras).checksum == run.checksum:
                return table
            faults.append(_changed(dataset, source, f": {_difference(dataset, table.dataset)}."))
        raise faults[0]


def _read(dataset: Dataset, data: object) -> Table:
    # It loads pandas, which showing a stored run does without.
    from partita.core.reading import read_table

    if dataset.origin == SIMULATED:
        return stand_in(dataset.n)
    if isinstance(data, Table):
        return data
    if data is None:
        if not dataset.origin:
            raise DataUnavailableError("The data came from memory, and the store keeps no answers.")
        if not is_readable(dataset.origin):
            raise DataUnavailableError(
                f"The file {dataset.origin} is outside the folder where partita was started."
            )
        if not Path(dataset.origin).exists():
            raise DataUnavailableError(f"The file {dataset.origin} is gone.")
    try:
        return read_table(dataset.origin if data is None else data, **dataset.reading)
    except InputError as error:
        raise _changed(dataset, data, f" or cannot be read: {error.marked}") from error


def _changed(dataset: Dataset, data: object, how: str) -> DataUnavailableError:
    data = dataset.origin if data is None else data
    subject = f"The file {data} has" if isinstance(data, str | Path) else "The data have"
    text = f"{subject} changed{how}"
    if dataset.version != __version__:
        text += (
            f" The run was made by partita {dataset.version}, and {__version__} reads some files "
            "by other rules. If the file is as it was, repeat the analysis with this release."
        )
    return DataUnavailableError(text)


def _difference(then: Dataset, now: Dataset) -> str:
    if then.rows != now.rows:
        return f"there were {then.rows:,} rows, and there are {now.rows:,}"
    if [each.name for each in then.variables] != [each.name for each in now.variables]:
        return "the columns are not the same"
    if then.fingerprint == now.fingerprint:
        return "the analysed columns are the same, but another that was read is not"
    return "some values or their order are not the same"
