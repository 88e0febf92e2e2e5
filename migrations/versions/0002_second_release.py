"""The columns that release 0.2.0 adds."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("keys", sa.Column("models", sa.JSON(), nullable=True))
