"""Lets a decision in the inbox be undone."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("suggestions", sa.Column("undo", sa.JSON()))
