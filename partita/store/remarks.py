"""What users add to runs and experiments: tags, notes and the names of classes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeAlias

from sqlalchemy import Connection, select

from partita.core.errors import InputError
from partita.store import lookup, schema
from partita.store.batches import insert, rows_among
from partita.store.liveness import now

Owner: TypeAlias = dict[str, int]
"""{"run_id": 17} or {"experiment_id": 4}."""


@dataclass(frozen=True)
class Remarks:
    tags: Sequence[str]
    notes: Sequence[tuple[datetime, str]]


def owner(connection: Connection, run: int | None, experiment: int | str | None) -> Owner:
    if (run is None) == (experiment is None):
        raise InputError("Name either one run or one experiment.")
    if run is None:
        return {"experiment_id": lookup.experiment_row(connection, experiment).id}
    # A follow-up is never listed, so what is said of it goes to the run that it describes.
    known = lookup.run_id(connection, run)
    described = connection.scalar(select(schema.run.c.describes).filter_by(id=known))
    return {"run_id": described or known}


def read_remarks(connection: Connection, of: Owner) -> Remarks:
    tag, note = schema.tag.c, schema.note.c
    notes = connection.execute(select(note.written, note.text).filter_by(**of).order_by(note.id))
    return Remarks(
        tags=list(connection.scalars(select(tag.name).filter_by(**of).order_by(tag.id))),
        notes=[(written.replace(tzinfo=UTC), text) for written, text in notes],
    )


def tags_by_owner(connection: Connection, column: str) -> dict[int, list[str]]:
    tag = schema.tag.c
    query = select(tag[column], tag.name).where(tag[column].is_not(None)).order_by(tag.id)
    found = defaultdict(list)
    for key, name in connection.execute(query):
        found[key].append(name)
    return found


def change_tags(
    connection: Connection, of: Owner, add: Iterable[str], remove: Iterable[str]
) -> None:
    present = read_remarks(connection, of).tags
    for name in remove:
        if name not in present:
            raise InputError(f"There is no tag {name!r} to remove. `partita show` lists the tags.")
        connection.execute(schema.tag.delete().filter_by(**of, name=name))
    new = dict.fromkeys(_filled(name, "tag") for name in add)
    insert(connection, schema.tag, [{**of, "name": name} for name in new if name not in present])


def add_note(connection: Connection, of: Owner, text: str) -> None:
    insert(connection, schema.note, [{**of, "written": now(), "text": _filled(text, "note")}])


def clear_notes(connection: Connection, of: Owner) -> None:
    connection.execute(schema.note.delete().filter_by(**of))


def read_class_names(connection: Connection, runs: Iterable[int]) -> dict[int, dict[int, str]]:
    named = schema.class_name.c
    query = select(named.run_id, named.number, named.name).order_by(named.run_id, named.position)
    found: dict[int, dict[int, str]] = defaultdict(dict)
    for run, number, name in rows_among(connection, query, named.run_id, runs):
        found[run][number] = name
    return found


def write_class_names(connection: Connection, run: int, names: dict[int, str]) -> None:
    """Name the classes of the run, and of those that hold the same fit with other indices."""
    stored = schema.run.c
    fit_key = connection.scalar(select(stored.fit_key).filter_by(id=run))
    same = select(stored.id).filter_by(fit_key=fit_key)
    for each in connection.scalars(same).all() if fit_key else [run]:
        _replace_class_names(connection, each, names)


def inherit_class_names(
    connection: Connection, fit_keys: Mapping[int, str | None]
) -> dict[int, dict[int, str]]:
    """Give new runs, by their ids, the names that the same fit has in another run."""
    stored = schema.run.c
    named = select(stored.fit_key, stored.id).join(schema.class_name)
    keys = set(filter(None, fit_keys.values()))
    sources: dict[str | None, int] = dict(rows_among(connection, named, stored.fit_key, keys))
    names = read_class_names(connection, sources.values())
    found = {run: dict(names[sources[key]]) for run, key in fit_keys.items() if key in sources}
    for run, each in found.items():
        _replace_class_names(connection, run, each)
    return found


def _replace_class_names(connection: Connection, run: int, names: dict[int, str]) -> None:
    connection.execute(schema.class_name.delete().filter_by(run_id=run))
    rows = [
        {"run_id": run, "number": int(number), "position": position, "name": str(name)}
        for position, (number, name) in enumerate(names.items())
    ]
    insert(connection, schema.class_name, rows)


def _filled(text: str, what: str) -> str:
    if not str(text).strip():
        raise InputError(f"A {what} cannot be empty. Give it some text.")
    return str(text).strip()
