"""Adds pull requests with their index, releases, pages of documentation, and questions that an answer replaced."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    _create(
        "changes",
        ["number"],
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("author", sa.Text()),
        sa.Column("created_at", sa.DateTime()),
        sa.Column("updated_at", sa.DateTime()),
        sa.Column("merged_at", sa.DateTime()),
        sa.Column("closed_at", sa.DateTime()),
        sa.Column("url", sa.Text()),
        sa.Column("files", sa.JSON()),
        sa.Column("closes", sa.JSON()),
        sa.Column("merge_commit", sa.Text()),
        sa.Column("keys_format", sa.Text(), nullable=False),
    )
    for column in ("merged_at", "merge_commit", "keys_format"):
        op.create_index(f"ix_changes_repo_id_{column}", "changes", ["repo_id", column])
    _create(
        "change_keys",
        ["key", "number"],
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
    )
    op.create_index("ix_change_keys_repo_id_number", "change_keys", ["repo_id", "number"])
    _create(
        "releases",
        ["name"],
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("published_at", sa.DateTime()),
        sa.Column("is_prerelease", sa.Boolean(), nullable=False),
        sa.Column("notes", sa.Text(), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("changes", sa.JSON()),
        sa.Column("checksum", sa.BigInteger(), nullable=False),
    )
    _create(
        "pages",
        ["path"],
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("sha", sa.Text(), nullable=False),
    )
    _create(
        "project_citations",
        ["kind", "key", "action_id"],
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column(
            "action_id",
            sa.Integer(),
            sa.ForeignKey("actions.id", name="fk_project_citations_action_id"),
            nullable=False,
        ),
    )
    op.add_column("repos", sa.Column("project_state", sa.JSON()))
    op.add_column("replies", sa.Column("replaced_id", sa.Text()))


def _create(table: str, key: list[str], *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        sa.Column("repo_id", sa.Integer(), sa.ForeignKey("repos.id", name=f"fk_{table}_repo_id"), nullable=False),
        *columns,
        sa.PrimaryKeyConstraint("repo_id", *key, name=f"pk_{table}"),
    )
