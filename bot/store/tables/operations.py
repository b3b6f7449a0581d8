"""What running processes share. None of it needs a backup."""

from sqlalchemy import (
    Column,
    Index,
    Integer,
    Table,
    Text,
)

from bot.store.tables.base import Moment, metadata, repo_id

forge_requests = Table(
    "forge_requests",
    metadata,
    Column("forge", Text, nullable=False),
    Column("sent_at", Moment, nullable=False),
    Index(None, "forge", "sent_at"),
)

forge_quotas = Table(
    "forge_quotas",
    metadata,
    Column("forge", Text, primary_key=True),
    Column("account", Text, primary_key=True),
    Column("resource", Text, primary_key=True),
    Column("remaining", Integer, nullable=False),
    Column("limit", Integer, nullable=False),
    Column("resets_at", Moment, nullable=False),
)

# A row for each repository whose sync is long, waits, or has failed.
syncs = Table(
    "syncs",
    metadata,
    repo_id(primary_key=True),
    Column("message", Text, nullable=False),
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
    Column("ends_at", Moment),
    Column("failures", Integer, nullable=False),
    Column("resume_at", Moment),
)

workers = Table(
    "workers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("seen_at", Moment, nullable=False),
)

forge_errors = Table(
    "forge_errors",
    metadata,
    Column("forge", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("total", Integer, nullable=False),
)

# Questions in chat that were taken up, so that a retried event gets no second reply. Their text is not kept.
chat_events = Table(
    "chat_events",
    metadata,
    Column("app", Text, primary_key=True),
    Column("event", Text, primary_key=True),
    Column("seen_at", Moment, nullable=False),
)
