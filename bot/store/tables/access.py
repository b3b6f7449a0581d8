"""Who may use the dashboard. Secrets are kept only as digests."""

from sqlalchemy import (
    Column,
    ForeignKey,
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
    # Only the tokens that are printed at start expire.
    Column("expires_at", Moment),
    Column("revoked_at", Moment),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("token_id", Integer, ForeignKey("access_tokens.id")),
    # In place of `token_id`, for the token in the environment: its digest, keyed by the cookie.
    Column("seal", Text),
    Column("expires_at", Moment, nullable=False),
)

sign_in_failures = Table(
    "sign_in_failures",
    metadata,
    Column("address", Text, nullable=False),
    Column("failed_at", Moment, nullable=False),
)
