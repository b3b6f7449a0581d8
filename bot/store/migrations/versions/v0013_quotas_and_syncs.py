"""Adds what is left of each forge's quota, and how each repository's sync is going."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "forge_quotas",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("forge", "account", "resource")),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("remaining", "limit")),
        sa.Column("resets_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("forge", "account", "resource", name="pk_forge_quotas"),
    )
    op.create_table(
        "syncs",
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("ends_at", sa.DateTime()),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("resume_at", sa.DateTime()),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_syncs_repo_id"),
        sa.PrimaryKeyConstraint("repo_id", name="pk_syncs"),
    )
