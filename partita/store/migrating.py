"""Bringing a store of an earlier release up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext

from partita.core.errors import InputError
from partita.core.messages import option
from partita.store import schema
from partita.store.backends import Backend

SCRIPTS = Path(__file__).with_name("migrations")


def upgrade(backend: Backend) -> None:
    """Apply the missing migrations in one transaction, after making a copy of a file."""
    # With foreign keys on, rebuilding a SQLite table would delete its children's rows.
    with backend.transaction(writes=True, foreign_keys=False) as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": schema.VERSION_TABLE}
        )
        revision = context.get_current_revision()
        if revision == schema.REVISION:
            return
        if revision is not None:
            backend.back_up(revision)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
        command.upgrade(config, schema.REVISION)
        is_file = connection.dialect.name == "sqlite"
        if is_file and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise InputError(
                f"The store {backend.name} cannot be upgraded, and was left as it is: some of its "
                f"rows refer to runs that are gone. Use another {option('store')}."
            )
