"""Where experiments are kept: a SQLite file or a PostgreSQL database."""

from partita.store.store import Store

__all__ = ["Store"]
