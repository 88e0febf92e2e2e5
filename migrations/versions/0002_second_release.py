"""The columns that release 0.2.0 adds."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("keys", sa.Column("models", sa.JSON(), nullable=True))
    op.add_column("datasets", sa.Column("sheet", sa.JSON(), nullable=True))
    op.add_column("datasets", sa.Column("sheets", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("datasets", sa.Column("warnings", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("datasets", sa.Column("sha256", sa.String(), nullable=False, server_default=""))
    op.execute("UPDATE datasets SET sha256 = blob")
    # SQLite adds a foreign key only as a part of its column.
    op.execute(
        "ALTER TABLE jobs ADD COLUMN large_options VARCHAR "
        "CONSTRAINT fk_jobs_large_options REFERENCES blobs (sha256)"
    )
    op.create_index("ix_jobs_large_options", "jobs", ["large_options"])
