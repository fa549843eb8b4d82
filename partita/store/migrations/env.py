"""Alembic runs this file, inside the transaction that `migrating.upgrade` has opened."""

from alembic import context

from partita.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
