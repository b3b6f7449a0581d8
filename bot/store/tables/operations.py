"""What running processes share. None of it needs a backup."""

from sqlalchemy import (
    Column,
    Index,
    Integer,
    Table,
    Text,
)

from bot.store.tables.base import Moment, metadata

forge_requests = Table(
    "forge_requests",
    metadata,
    Column("forge", Text, nullable=False),
    Column("sent_at", Moment, nullable=False),
    Index(None, "forge", "sent_at"),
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
