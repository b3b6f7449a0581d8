"""The tables. A change here needs a migration in `migrations/versions`; a test compares the two."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    Dialect,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)


class Moment(TypeDecorator[datetime]):
    """Stored as UTC with no zone, which both databases compare alike."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _repo_id(*, primary_key: bool = False) -> Column[int]:
    return Column("repo_id", Integer, ForeignKey("repos.id"), nullable=False, primary_key=primary_key)


repos = Table(
    "repos",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    # Null until the forge has said; such a repository is treated as private.
    Column("private", Boolean),
    Column("connected_at", Moment),
    Column("synced_at", Moment),
    Column("sync_state", JSON, nullable=False),
    # Goes up with each change to the issues, so that a loaded model can ask what is new.
    Column("revision", Integer, nullable=False),
)

issues = Table(
    "issues",
    metadata,
    Column("id", Integer, primary_key=True),
    _repo_id(),
    Column("number", Integer, nullable=False),
    Column("title", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("author", Text),
    Column("by_bot", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("state_reason", Text),
    Column("created_at", Moment),
    Column("updated_at", Moment),
    Column("closed_at", Moment),
    # The forge's or the file's own link. Links made in comments are read from the thread.
    Column("duplicate_of", Integer),
    Column("url", Text),
    # Why its text is gone. The row stays, emptied, so that a late webhook cannot bring the text back.
    Column("withheld", Text),
    Column("revision", Integer, nullable=False),
    UniqueConstraint("repo_id", "number"),
    Index(None, "repo_id", "revision"),
)

comments = Table(
    "comments",
    metadata,
    Column("id", Integer, primary_key=True),
    _repo_id(),
    Column("number", Integer, nullable=False),
    Column("forge_id", Text),
    Column("body", Text, nullable=False),
    Column("author", Text),
    Column("author_association", Text),
    Column("created_at", Moment),
    Column("updated_at", Moment),
    Column("reactions", Integer, nullable=False),
    Column("url", Text),
    Column("deleted", Boolean, nullable=False),
    Index(None, "repo_id", "number"),
)

labels = Table(
    "labels",
    metadata,
    _repo_id(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("color", Text),
)

issue_labels = Table(
    "issue_labels",
    metadata,
    _repo_id(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("name", Text, primary_key=True),
    # "planned" (the bot means to apply it), "present" or "removed"
    Column("state", Text, nullable=False),
    # Applied by the bot and confirmed by nobody, and so not training data.
    Column("by_bot", Boolean, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    _repo_id(),
    Column("delivery", Text, nullable=False),
    Column("kind", Text, nullable=False),
    # Emptied once handled, so that text deleted later does not live on here.
    Column("payload", Text),
    Column("received_at", Moment, nullable=False),
    Column("handled_at", Moment),
    Column("error", Text),
    UniqueConstraint("repo_id", "delivery"),
    Index(None, "repo_id", "handled_at"),
)

suggestions = Table(
    "suggestions",
    metadata,
    _repo_id(primary_key=True),
    Column("number", Integer, primary_key=True),
    # Set while the issue waits for an answer, or for a new one.
    Column("wanted_at", Moment),
    Column("answered_at", Moment),
    Column("text_digest", Text),
    # Numbers, label names and confidences, but no issue text.
    Column("answer", JSON),
    Column("silence", Text),
    Index(None, "repo_id", "wanted_at"),
)

actions = Table(
    "actions",
    metadata,
    Column("id", Integer, primary_key=True),
    _repo_id(),
    Column("number", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    # A comment's Markdown, or a label's name.
    Column("content", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("attempts", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Index(None, "repo_id", "number"),
    Index(None, "repo_id", "status", "due_at"),
    Index(None, "repo_id", "created_at"),
)

# The issues that a comment names or quotes, so that it can be redone when one of them is deleted.
citations = Table(
    "citations",
    metadata,
    _repo_id(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("action_id", Integer, ForeignKey("actions.id"), primary_key=True),
)

# The bot's one comment on an issue. With no `forge_id`, it was sent and may or may not have arrived.
replies = Table(
    "replies",
    metadata,
    _repo_id(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("forge_id", Text),
    Column("deleted", Boolean, nullable=False),
)

forge_requests = Table(
    "forge_requests",
    metadata,
    Column("forge", Text, nullable=False),
    Column("sent_at", Moment, nullable=False),
    Index(None, "forge", "sent_at"),
)

models = Table(
    "models",
    metadata,
    Column("id", Integer, primary_key=True),
    _repo_id(),
    Column("format", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("issue_count", Integer, nullable=False),
    Column("trained_at", Moment, nullable=False),
    Column("live", Boolean, nullable=False),
    Column("content", LargeBinary, nullable=False),
    Index(None, "repo_id", "live"),
    # Processes tell models apart by id, so SQLite must not hand out an old one again.
    sqlite_autoincrement=True,
)
