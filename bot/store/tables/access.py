"""Who may use the dashboard. No secret can be read from these rows."""

from sqlalchemy import (
    JSON,
    Boolean,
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
    Column("read_only", Boolean),
    # Names or wildcards. Null for all repositories.
    Column("repos", JSON(none_as_null=True)),
    # The holder's teams, as ORGANISATION/TEAM.
    Column("teams", JSON(none_as_null=True)),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("token_id", Integer, ForeignKey("access_tokens.id")),
    # In place of `token_id`, for the token in the environment: its digest, keyed by the cookie.
    Column("seal", Text),
    Column("expires_at", Moment, nullable=False),
    # For a sign-in through a forge: the person's OAuth token, encrypted with the cookie, and their role by repository.
    Column("forge", Text),
    Column("login", Text),
    Column("forge_token", Text),
    Column("roles", JSON(none_as_null=True)),
    Column("checked_at", Moment),
    Column("teams", JSON(none_as_null=True)),
)

sign_in_failures = Table(
    "sign_in_failures",
    metadata,
    Column("address", Text, nullable=False),
    Column("failed_at", Moment, nullable=False),
)
