"""Looking up runs and experiments by the ids and names that users type."""

from numbers import Integral
from typing import Any

from sqlalchemy import Connection, select

from partita.core.errors import InputError
from partita.core.messages import option
from partita.store import schema

_LARGEST_ID = 2**31 - 1


def experiment_row(connection: Connection, wanted: int | str | None) -> Any:
    """The experiment with that id, else the latest of that name; with None, the latest of all."""
    experiment = schema.experiment.c
    latest = schema.experiment.select().order_by(experiment.id.desc()).limit(1)
    if wanted is None:
        if (row := connection.execute(latest).first()) is None:
            raise InputError(
                f"The store holds no experiment. Run an analysis, or check {option('store')}."
            )
        return row
    text = str(wanted)
    tests = [experiment.name == text]
    if text.isascii() and text.isdigit() and len(text) < 10:
        tests.insert(0, experiment.id == int(text))
    for test in tests:
        if (row := connection.execute(latest.where(test)).first()) is not None:
            return row
    raise InputError(f"The store has no experiment {text!r}. `partita experiments` lists them.")


def run_id(connection: Connection, wanted: int) -> int:
    """The id as a plain number, if the store has that run."""
    # A result is not taken for its id, which may be another store's.
    if not isinstance(wanted, Integral):
        raise InputError(
            f"A run is named by its id, a whole number, not by a {type(wanted).__name__}. "
            "A result has its id as `.run.id`."
        )
    is_possible = 0 < int(wanted) <= _LARGEST_ID
    if is_possible and connection.scalar(select(schema.run.c.id).filter_by(id=int(wanted))):
        return int(wanted)
    raise InputError(f"The store has no run {wanted}. `partita runs` lists them.")
