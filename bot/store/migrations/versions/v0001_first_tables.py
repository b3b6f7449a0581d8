"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "access_tokens",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime()),
        sa.Column("revoked_at", sa.DateTime()),
        sa.PrimaryKeyConstraint("id", name="pk_access_tokens"),
        sa.UniqueConstraint("digest", name="uq_access_tokens_digest"),
    )
    op.create_table(
        "sign_ins",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("token_id", sa.Integer()),
        sa.Column("seal", sa.Text()),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["token_id"], ["access_tokens.id"], name="fk_sign_ins_token_id"),
        sa.PrimaryKeyConstraint("digest", name="pk_sign_ins"),
    )
    op.create_table(
        "sign_in_failures",
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("failed_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "forge_errors",
        sa.Column("forge", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("forge", "kind", name="pk_forge_errors"),
    )
    op.create_table(
        "forge_requests",
        sa.Column("forge", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.DateTime(), nullable=False),
    )
    op.create_index("ix_forge_requests_forge_sent_at", "forge_requests", ["forge", "sent_at"])
    op.create_table(
        "repos",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("forge_id", sa.Text()),
        sa.Column("moved_to", sa.Text()),
        sa.Column("private", sa.Boolean()),
        sa.Column("connected_at", sa.DateTime()),
        sa.Column("synced_at", sa.DateTime()),
        sa.Column("sync_state", sa.JSON(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("caught_up_revision", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_repos"),
        sa.UniqueConstraint("name", name="uq_repos_name"),
    )
    op.create_table(
        "workers",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_workers"),
    )
    op.create_table(
        "actions",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("actor", sa.Text()),
        sa.Column("delivery", sa.Text()),
        sa.Column("asked_at", sa.DateTime(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime()),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_actions_repo_id"),
        sa.PrimaryKeyConstraint("id", name="pk_actions"),
    )
    op.create_index("ix_actions_repo_id_created_at", "actions", ["repo_id", "created_at"])
    op.create_index("ix_actions_repo_id_number", "actions", ["repo_id", "number"])
    op.create_index("ix_actions_repo_id_status_due_at", "actions", ["repo_id", "status", "due_at"])
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer()),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("deed", sa.Text(), nullable=False),
        sa.Column("done_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_audit_repo_id"),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
    )
    op.create_index("ix_audit_repo_id_done_at", "audit", ["repo_id", "done_at"])
    op.create_table(
        "commands",
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("comment_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("handled", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_commands_repo_id"),
        sa.PrimaryKeyConstraint("repo_id", "comment_id", name="pk_commands"),
    )
    op.create_table(
        "comments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("forge_id", sa.Text()),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("author", sa.Text()),
        sa.Column("author_association", sa.Text()),
        sa.Column("created_at", sa.DateTime()),
        sa.Column("updated_at", sa.DateTime()),
        sa.Column("reactions", sa.Integer(), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("mirrored", sa.Boolean(), nullable=False),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_comments_repo_id"),
        sa.PrimaryKeyConstraint("id", name="pk_comments"),
    )
    op.create_index("ix_comments_repo_id_created_at", "comments", ["repo_id", "created_at"])
    op.create_index("ix_comments_repo_id_number", "comments", ["repo_id", "number"])
    op.create_table(
        "events",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("delivery", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("payload", sa.Text()),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.Column("handled_at", sa.DateTime()),
        sa.Column("error", sa.Text()),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_events_repo_id"),
        sa.PrimaryKeyConstraint("id", name="pk_events"),
        sa.UniqueConstraint("repo_id", "delivery", name="uq_events_repo_id_delivery"),
    )
    op.create_index("ix_events_repo_id_handled_at", "events", ["repo_id", "handled_at"])
    op.create_table(
        "feedback",
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text()),
        sa.Column("given_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_feedback_repo_id"),
        sa.PrimaryKeyConstraint("repo_id", "number", "kind", "subject", name="pk_feedback"),
    )
    op.create_table(
        "issue_labels",
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("by_bot", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_issue_labels_repo_id"),
        sa.PrimaryKeyConstraint("repo_id", "number", "name", name="pk_issue_labels"),
    )
    op.create_table(
        "issues",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("author", sa.Text()),
        sa.Column("by_bot", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("state_reason", sa.Text()),
        sa.Column("created_at", sa.DateTime()),
        sa.Column("updated_at", sa.DateTime()),
        sa.Column("closed_at", sa.DateTime()),
        sa.Column("duplicate_of", sa.Integer()),
        sa.Column("url", sa.Text()),
        sa.Column("confirmed_original", sa.Integer()),
        sa.Column("marked_fix", sa.Text()),
        sa.Column("withheld", sa.Text()),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_issues_repo_id"),
        sa.PrimaryKeyConstraint("id", name="pk_issues"),
        sa.UniqueConstraint("repo_id", "number", name="uq_issues_repo_id_number"),
    )
    op.create_index("ix_issues_repo_id_revision", "issues", ["repo_id", "revision"])
    op.create_index("ix_issues_repo_id_created_at", "issues", ["repo_id", "created_at"])
    op.create_index("ix_issues_repo_id_state", "issues", ["repo_id", "state"])
    op.create_table(
        "label_switches",
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_label_switches_repo_id"),
        sa.PrimaryKeyConstraint("repo_id", "name", name="pk_label_switches"),
    )
    op.create_table(
        "labels",
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("color", sa.Text()),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_labels_repo_id"),
        sa.PrimaryKeyConstraint("repo_id", "name", name="pk_labels"),
    )
    op.create_table(
        "models",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("issue_count", sa.Integer(), nullable=False),
        sa.Column("trained_at", sa.DateTime(), nullable=False),
        sa.Column("live", sa.Boolean(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("figures", sa.JSON(), nullable=False),
        sa.Column("recipe", sa.JSON(), nullable=False),
        sa.Column("content_key", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_models_repo_id"),
        sa.PrimaryKeyConstraint("id", name="pk_models"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_models_repo_id_live", "models", ["repo_id", "live"])
    op.create_table(
        "model_parts",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("written_at", sa.DateTime(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("key", "position", name="pk_model_parts"),
    )
    op.create_table(
        "pins",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("model_format", sa.Text(), nullable=False),
        sa.Column("reply", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("pinned_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_pins_repo_id"),
        sa.PrimaryKeyConstraint("id", name="pk_pins"),
    )
    op.create_index("ix_pins_repo_id_fingerprint", "pins", ["repo_id", "fingerprint"])
    op.create_table(
        "replies",
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("forge_id", sa.Text()),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("sent_at", sa.DateTime()),
        sa.Column("in_doubt_until", sa.DateTime()),
        sa.Column("votes_read_at", sa.DateTime()),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_replies_repo_id"),
        sa.PrimaryKeyConstraint("repo_id", "number", name="pk_replies"),
    )
    op.create_table(
        "suggestions",
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("wanted_at", sa.DateTime()),
        sa.Column("delivery", sa.Text()),
        sa.Column("wanted_by", sa.Text()),
        sa.Column("backlog", sa.Boolean(), nullable=False),
        sa.Column("answered_at", sa.DateTime()),
        sa.Column("text_digest", sa.Text()),
        sa.Column("answer", sa.JSON()),
        sa.Column("silence", sa.Text()),
        sa.Column("reviewed_at", sa.DateTime()),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_suggestions_repo_id"),
        sa.PrimaryKeyConstraint("repo_id", "number", name="pk_suggestions"),
    )
    op.create_index("ix_suggestions_repo_id_wanted_at", "suggestions", ["repo_id", "wanted_at"])
    op.create_table(
        "trainings",
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("done", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_trainings_repo_id"),
        sa.PrimaryKeyConstraint("repo_id", name="pk_trainings"),
    )
    op.create_table(
        "citations",
        sa.Column("repo_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("action_id", sa.Integer(), nullable=False),
        sa.Column("quoted", sa.Text()),
        sa.ForeignKeyConstraint(["action_id"], ["actions.id"], name="fk_citations_action_id"),
        sa.ForeignKeyConstraint(["repo_id"], ["repos.id"], name="fk_citations_repo_id"),
        sa.PrimaryKeyConstraint("repo_id", "number", "action_id", name="pk_citations"),
    )
