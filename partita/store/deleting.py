"""Deleting experiments, with the runs that no other experiment uses."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, func, select

from partita.core.errors import InputError
from partita.store import lookup, schema
from partita.store.liveness import true_status

_run, _link = schema.run.c, schema.experiment_run.c


@dataclass(frozen=True)
class Deletion:
    names: dict[int, str]
    """Of the experiments, by id."""
    deleted: int
    spared: int
    """Runs that stay because another experiment uses them."""


def preview(connection: Connection, experiments: Iterable[int | str]) -> Deletion:
    """Count what `delete` would remove."""
    rows = [lookup.experiment_row(connection, each) for each in experiments]
    for row in rows:
        if true_status(row) == "running":
            raise InputError(f"Experiment {row.id} is still running. Stop it or wait, then delete.")
    ids = [row.id for row in rows]
    counting = select(func.count()).where(_run.describes.is_(None))
    held = connection.scalar(counting.where(_run.id.in_(_runs_of(ids)))) or 0
    deleted = connection.scalar(counting.where(_run.id.in_(_only_of(ids)))) or 0
    return Deletion({row.id: row.name for row in rows}, deleted, held - deleted)


def delete(connection: Connection, experiments: Iterable[int | str]) -> Deletion:
    deletion = preview(connection, experiments)
    ids = list(deletion.names)
    # A follow-up's results are filed under a run that may stay.
    for table in (schema.scalar, schema.series, schema.artifact):
        connection.execute(table.delete().where(table.c.source_id.in_(_only_of(ids))))
    connection.execute(schema.run.delete().where(_run.id.in_(_only_of(ids))))
    connection.execute(schema.experiment.delete().where(schema.experiment.c.id.in_(ids)))
    return deletion


def _runs_of(experiments: list[int]) -> Select[Any]:
    return select(_link.run_id).where(_link.experiment_id.in_(experiments))


def _only_of(experiments: list[int]) -> Any:
    others = select(_link.run_id).where(_link.experiment_id.not_in(experiments))
    return _runs_of(experiments).except_(others)
