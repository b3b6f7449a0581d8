"""Models and their training."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from bot.store.tables.base import Moment, metadata, repo_id

models = Table(
    "models",
    metadata,
    Column("id", Integer, primary_key=True),
    repo_id(),
    Column("format", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("issue_count", Integer, nullable=False),
    Column("trained_at", Moment, nullable=False),
    Column("live", Boolean, nullable=False),
    # Why it went live, or why not.
    Column("summary", Text, nullable=False),
    Column("figures", JSON, nullable=False),
    # The settings and labels that it was made from, so that a candidate can be tried against them.
    Column("recipe", JSON, nullable=False),
    Column("content_key", Text, nullable=False),
    # The number that people see. Each repository counts its own.
    Column("version", Integer, nullable=False, server_default="0"),
    # The model that this one replaced, to which a rollback returns.
    Column("previous_version", Integer),
    # A maintainer made it live during the training that is under way, which must not replace it.
    Column("held", Boolean, nullable=False, server_default=false()),
    Index(None, "repo_id", "live"),
    # Processes tell models apart by id, so SQLite must not hand out an old one again.
    sqlite_autoincrement=True,
)

model_parts = Table(
    "model_parts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("position", BigInteger, primary_key=True),
    Column("written_at", Moment, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

embeddings = Table(
    "embeddings",
    metadata,
    Column("id", Integer, primary_key=True),
    repo_id(),
    # "issue" or "change"
    Column("kind", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("encoder", Text, nullable=False),
    # Of the text that it was made from.
    Column("checksum", BigInteger, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    UniqueConstraint("repo_id", "kind", "number"),
    Index(None, "repo_id", "id"),
    # A loaded model asks for those after the last id that it has seen.
    sqlite_autoincrement=True,
)

trainings = Table(
    "trainings",
    metadata,
    repo_id(primary_key=True),
    # "queued", "running", "finished" or "failed"
    Column("state", Text, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    # The stage under way, and in the end the outcome.
    Column("message", Text, nullable=False),
    Column("done", Integer, nullable=False),
    Column("total", Integer, nullable=False),
)
