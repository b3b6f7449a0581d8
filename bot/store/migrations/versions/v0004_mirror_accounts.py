"""Adds the account that mirrored an issue, and an index that finds a comment by the forge's id."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("issues", sa.Column("mirrored_by", sa.Text()))
    op.create_index("ix_comments_repo_id_number_forge_id", "comments", ["repo_id", "number", "forge_id"])
    # Who posted these was not stored. The next sync reads their repositories whole, and checks each one's author.
    op.execute("UPDATE repos SET sync_state = '{}' WHERE id IN (SELECT repo_id FROM comments WHERE mirrored)")
