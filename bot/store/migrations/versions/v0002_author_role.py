"""Adds the role of an issue's author, and renames a model's summary."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("issues", sa.Column("author_association", sa.Text()))
    op.alter_column("models", "verdict", new_column_name="summary")
