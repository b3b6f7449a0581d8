"""Adds repositories found by a wildcard, assignees, rights of tokens and sign-ins, and answered chat events."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("repos", sa.Column("found", sa.Boolean()))
    op.add_column("issues", sa.Column("assignees", sa.JSON()))
    op.add_column("access_tokens", sa.Column("read_only", sa.Boolean()))
    op.add_column("access_tokens", sa.Column("repos", sa.JSON()))
    for name, kind in {"forge": sa.Text, "login": sa.Text, "forge_token": sa.Text, "roles": sa.JSON}.items():
        op.add_column("sign_ins", sa.Column(name, kind()))
    op.add_column("sign_ins", sa.Column("checked_at", sa.DateTime()))
    op.create_table(
        "chat_events",
        sa.Column("app", sa.Text(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("app", "event", name="pk_chat_events"),
    )
