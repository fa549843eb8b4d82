"""Release 0.2.0: the options that stored messages name. Older messages stay as they are."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for table in ("experiment", "dataset", "run"):
        op.add_column(table, sa.Column("wording", sa.Text))
