"""The tables of the store. A change here needs a migration and a new REVISION."""

import json
from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    Text,
    TypeDecorator,
)

REVISION = "0002"
VERSION_TABLE = "partita_version"


class Json(TypeDecorator[Any]):
    """JSON kept as text, so that every database returns keys in their order."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


class Words(TypeDecorator[str]):
    """Text from users. What no database takes (NUL, a file name's stray bytes) becomes "?"."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str:
        return str(value).encode(errors="replace").decode().replace("\0", "?")


def _required(name: str, kind: Any, **more: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **more)


def _link(name: str, table: str, *, nullable: bool = False, index: bool = False) -> Column[int]:
    target = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Integer, target, nullable=nullable, index=index)


def _numbered(name: str, *columns: Column[Any]) -> Table:
    """A table whose ids are never used again after a deletion."""
    number = Column("id", Integer, primary_key=True)
    return Table(name, metadata, number, *columns, sqlite_autoincrement=True)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)

experiment = _numbered(
    "experiment",
    _required("name", Words),
    _required("analysis", Text),
    _required("status", Text),
    _required("settings", Json),
    _required("version", Text),
    _required("started", DateTime),
    _required("last_seen", DateTime),
    Column("process", Json),
    Column("recommended", Integer),
    Column("reasons", Json),
    Column("details", Json),
    Column("wording", Json),
)

dataset = _numbered(
    "dataset",
    _link("experiment_id", "experiment", index=True),
    _required("fingerprint", Text, index=True),
    _required("name", Words),
    _required("origin", Words),
    _required("n", Double),
    _required("n_rows", Integer),
    _required("weighting", Text),
    _required("reading", Json),
    _required("notes", Json),
    _required("variables", Json),
    Column("checksum", Text),
    Column("wording", Json),
)

run = _numbered(
    "run",
    _required("key", Text, unique=True),
    _required("analysis", Text),
    _required("fingerprint", Text),
    _link("describes", "run", nullable=True, index=True),
    _required("status", Text),
    _required("error", Words),
    _required("seconds", Double),
    Column("undefined", Json),
    _required("spec", Json),
    Column("extras", Json),
    Column("checksum", Text),
    Column("fit_key", Text, index=True),
    Column("wording", Json),
)

experiment_run = Table(
    "experiment_run",
    metadata,
    _link("experiment_id", "experiment"),
    _link("run_id", "run", index=True),
    _required("position", Integer),
    PrimaryKeyConstraint("experiment_id", "run_id"),
    sqlite_with_rowid=False,
)

# `exact` spells out what a float column would lose: that a value is whole, or true or false.
param = Table(
    "param",
    metadata,
    _link("run_id", "run"),
    _required("name", Text),
    _required("position", Integer),
    Column("value", Double),
    Column("text", Text),
    Column("exact", Text),
    PrimaryKeyConstraint("run_id", "name"),
    sqlite_with_rowid=False,
)

# A result is filed under the run with which it is shown; `source_id` is the run that computed it:
# the same one, or a follow-up.
scalar = Table(
    "scalar",
    metadata,
    _link("run_id", "run"),
    _required("name", Text),
    _required("source_id", Integer),
    _required("position", Integer),
    Column("value", Double),
    Column("exact", Text),
    PrimaryKeyConstraint("run_id", "name", "source_id"),
    sqlite_with_rowid=False,
)

# One row holds all levels of a metric. With a row each, reading a sweep back would take as long
# as computing it.
series = Table(
    "series",
    metadata,
    _link("run_id", "run"),
    _required("name", Text),
    _required("source_id", Integer),
    _required("position", Integer),
    _required("numbers", Text),
    PrimaryKeyConstraint("run_id", "name", "source_id"),
)

artifact = Table(
    "artifact",
    metadata,
    _link("run_id", "run"),
    _required("name", Text),
    _required("source_id", Integer),
    _required("position", Integer),
    _required("format", Text),
    _required("content", LargeBinary),
    PrimaryKeyConstraint("run_id", "name", "source_id"),
)

# The names that filters can use, so that checking one needs no scan of all runs.
field = Table(
    "field",
    metadata,
    _required("name", Text),
    _required("role", Text),
    Column("better", Text),
    PrimaryKeyConstraint("name", "role"),
)

class_name = Table(
    "class_name",
    metadata,
    _link("run_id", "run"),
    _required("number", Integer),
    _required("position", Integer),
    _required("name", Words),
    PrimaryKeyConstraint("run_id", "number"),
)

plugin_source = Table(
    "plugin_source",
    metadata,
    _link("experiment_id", "experiment"),
    _required("kind", Text),
    _required("name", Text),
    _required("text", Words),
    PrimaryKeyConstraint("experiment_id", "kind", "name"),
)

tag = _numbered(
    "tag",
    _link("experiment_id", "experiment", nullable=True, index=True),
    _link("run_id", "run", nullable=True, index=True),
    _required("name", Words),
)

note = _numbered(
    "note",
    _link("experiment_id", "experiment", nullable=True, index=True),
    _link("run_id", "run", nullable=True, index=True),
    _required("written", DateTime),
    _required("text", Words),
)

_version = Table(
    VERSION_TABLE,
    metadata,
    _required("version_num", String(32)),
    PrimaryKeyConstraint("version_num", name=f"{VERSION_TABLE}_pkc"),
)

# What users' queries read: both kinds of metric as rows, with a level or without.
_METRIC_VIEW = (
    "CREATE VIEW metric AS"
    " SELECT run_id, name, CAST(NULL AS INTEGER) AS level, value, source_id FROM scalar"
    " UNION ALL SELECT run_id, name, {}"
)
_UNFOLDED = {
    "sqlite": "CAST(item.key + 1 AS INTEGER), CAST(item.value AS REAL), source_id"
    " FROM series, json_each(numbers) AS item",
    "postgresql": "level::integer, replace(value, '9e999', 'Infinity')::float8, source_id FROM"
    " series, json_array_elements_text(numbers::json) WITH ORDINALITY AS item(value, level)",
}


def create(connection: Connection) -> None:
    """What the migrations would make of an empty database, without the time to import Alembic."""
    metadata.create_all(connection, checkfirst=False)
    connection.exec_driver_sql(_METRIC_VIEW.format(_UNFOLDED[connection.dialect.name]))
    connection.execute(_version.insert().values(version_num=REVISION))
