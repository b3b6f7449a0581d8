"""Keeps the text of attached logs and screenshots."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("repos", sa.Column("attachments_revision", sa.Integer(), nullable=False, server_default="0"))
    op.create_table(
        "attachments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("repo_id", sa.Integer(), sa.ForeignKey("repos.id", name="fk_attachments_repo_id"), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("link", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("is_image", sa.Boolean(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("doubts", sa.JSON(none_as_null=True)),
        sa.Column("due_at", sa.DateTime()),
        sa.Column("awaited_since", sa.DateTime()),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_attachments"),
    )
    op.create_index("ix_attachments_repo_id_number", "attachments", ["repo_id", "number"])
    op.create_index("ix_attachments_repo_id_due_at", "attachments", ["repo_id", "due_at"])
