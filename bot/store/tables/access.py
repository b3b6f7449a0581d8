"""Who may use the dashboard."""


from sqlalchemy import (
    Column,
    Integer,
    Table,
    Text,
)

from bot.store.tables.base import Moment, metadata

access_tokens = Table(
    "access_tokens",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("created_at", Moment, nullable=False),
    Column("revoked_at", Moment),
)
