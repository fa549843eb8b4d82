"""What differs between a SQLite file and a PostgreSQL database."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path, PurePath
from typing import Protocol

from sqlalchemy import URL, Connection, NullPool, create_engine, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from partita.core.errors import InputError
from partita.core.messages import option

BUSY_SECONDS = 60
_WRITE_LOCK = int.from_bytes(b"partita")

_FULL = "its disk is full. Finished runs are kept: free some space and repeat the command."
_READ_ONLY = (
    f"it is read-only. Allow writing to it, or use another {option('store')} or "
    f"{option('no_store', True)}."
)
_GONE = "it was deleted or changed while in use. Repeat the command."
_SQLITE_CAUSES = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_IOERR: "its disk is full or failing. Finished runs are kept: free some space "
    "and repeat the command.",
    sqlite3.SQLITE_BUSY: f"another program has kept it locked for {BUSY_SECONDS} seconds. Close "
    "that program and repeat the command.",
    sqlite3.SQLITE_CANTOPEN: (
        f"the file cannot be opened. Give {option('store')} a file in a folder that exists and "
        "that you may write to."
    ),
    sqlite3.SQLITE_NOTADB: (
        f"it is not a partita store, and was left as it is. Give {option('store')} another file."
    ),
    sqlite3.SQLITE_CORRUPT: (
        f"the file is damaged. Restore a copy of it, or use another {option('store')}."
    ),
    sqlite3.SQLITE_TOOBIG: (
        f"a result is larger than it can hold. Use {option('no_store', True)}."
    ),
    sqlite3.SQLITE_CONSTRAINT: _GONE,
    sqlite3.SQLITE_ERROR: _GONE,
}
_POSTGRES_CAUSES = {
    "53100": _FULL,
    "25006": _READ_ONLY,
    "42501": _READ_ONLY,
    "23503": _GONE,
    "22P05": "its encoding lacks some of the letters in this text. Use a database that was "
    "created with ENCODING 'UTF8'.",
}


class Backend(Protocol):
    name: str
    """The address without any password."""

    def exists(self) -> bool: ...

    def transaction(
        self, *, writes: bool, foreign_keys: bool = True
    ) -> AbstractContextManager[Connection]:
        """Open a transaction. Writers take turns; a reader sees one state throughout."""

    def explain(self, error: DBAPIError) -> str | None:
        """The cause and the fix in words, or None if the error is a bug."""

    def back_up(self, revision: str) -> None:
        """Copy the store before a migration, while no one else can write."""

    def compact(self) -> None:
        """Free the space of deleted rows."""


def backend_at(address: str) -> Backend:
    if "://" not in address:
        return SqliteFile(address)
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = URL.create("unreadable")
    if url.get_backend_name() == "sqlite" and url.database:
        return SqliteFile(url.database)
    # An @ left in the host or the name is the tail of a password, which no message may quote.
    if url.get_backend_name() in ("postgresql", "postgres") and "@" not in (
        f"{url.host}{url.database}"
    ):
        return Postgres(url)
    raise InputError(
        f"{option('store')} takes a file's path or postgresql://USER:PASSWORD@HOST:PORT/DATABASE. "
        "Write an @ inside a password as %40."
    )


def sqlite_uri(path: PurePath) -> str:
    """The file's URI. SQLite refuses a host, so a Windows server's name goes into the path."""
    rest = path.as_uri().removeprefix("file://")
    return f"file://{rest}" if rest.startswith("/") else f"file:////{rest}"


class SqliteFile:
    """A store in one file. It has no WAL, with which a copy would lack recent runs."""

    def __init__(self, path: str) -> None:
        if path == ":memory:":
            raise InputError(
                f"A store is a file, not :memory:. To keep nothing, use {option('no_store', True)}."
            )
        self._path = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (it never raises)
        self.name = str(self._path)
        self._writer, self._reader = (
            create_engine("sqlite://", creator=lambda m=mode: self._connect(m), poolclass=NullPool)
            for mode in ("rwc", "rw")
        )

    @staticmethod
    def blank() -> AbstractContextManager[Connection]:
        return create_engine("sqlite://", poolclass=NullPool).begin()

    def exists(self) -> bool:
        return os.path.exists(self._path)  # noqa: PTH110 (it never raises)

    @contextmanager
    def transaction(self, *, writes: bool, foreign_keys: bool = True) -> Iterator[Connection]:
        # The system would let an administrator write to a file that is marked read-only.
        if writes and self.exists() and not self._path.stat().st_mode & 0o222:
            raise InputError(f"Cannot use the store {self.name}: {_READ_ONLY}")
        if self.exists() and self._path.stat().st_size == 1:  # SQLite would take it for empty.
            cause = _SQLITE_CAUSES[sqlite3.SQLITE_NOTADB]
            raise InputError(f"Cannot use the store {self.name}: {cause}")
        with (self._writer if writes else self._reader).begin() as connection:
            connection.exec_driver_sql(f"PRAGMA foreign_keys = {foreign_keys:d}")
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield connection

    def explain(self, error: DBAPIError) -> str | None:
        code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
        found = _SQLITE_CAUSES.get(code)
        return f"{found} ({error.orig})" if found == _GONE else found

    def back_up(self, revision: str) -> None:
        copy = sqlite3.connect(f"{self._path}.{revision}.bak")
        with closing(copy), closing(self._connect("rw")) as original:
            original.backup(copy)

    def compact(self) -> None:
        with self._writer.connect() as connection:
            connection.exec_driver_sql("VACUUM")

    def _connect(self, mode: str) -> sqlite3.Connection:
        # A reader too opens the file for writing, where it may, to undo a killed transaction.
        address = f"{sqlite_uri(self._path)}?mode={mode}"
        connection = sqlite3.connect(address, uri=True, timeout=BUSY_SECONDS, isolation_level=None)
        # SQLite's own knows only the letters of English.
        connection.create_function("lower", 1, lambda text: text and text.lower())
        return connection


class Postgres:
    def __init__(self, url: URL) -> None:
        public = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
        self.name = public.render_as_string()
        query = {"connect_timeout": "10", **url.query, "client_encoding": "utf8"}
        url = url.set(drivername="postgresql+psycopg", query=query)
        try:
            self._engine = create_engine(url, poolclass=NullPool)
        except ImportError as error:
            raise InputError(
                "A PostgreSQL store needs psycopg. Install partita with its extra 'postgres'."
            ) from error

    def exists(self) -> bool:
        return True

    @contextmanager
    def transaction(self, *, writes: bool, foreign_keys: bool = True) -> Iterator[Connection]:
        level = "READ COMMITTED" if writes else "REPEATABLE READ"
        with self._engine.execution_options(isolation_level=level).begin() as connection:
            if writes:
                connection.execute(select(func.pg_advisory_xact_lock(_WRITE_LOCK)))
            yield connection

    def explain(self, error: DBAPIError) -> str | None:
        if known := _POSTGRES_CAUSES.get(getattr(error.orig, "sqlstate", "")):
            return known
        if isinstance(error, OperationalError) or error.statement is None:
            said = str(error.orig).strip().partition("\n")[0]
            return f"{said}. Check the address, and that the server is running."
        return None

    def back_up(self, revision: str) -> None:
        """Do nothing: backups are the server's, and a failed migration is rolled back."""

    def compact(self) -> None:
        with self._engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
            connection.exec_driver_sql("VACUUM run, param, scalar, series, artifact, dataset")
