"""What maintainers told the bot."""

from sqlalchemy import (
    JSON,
    Column,
    Float,
    Index,
    Integer,
    Table,
    Text,
)

from bot.store.tables.base import Moment, metadata, repo_id

feedback = Table(
    "feedback",
    metadata,
    repo_id(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("outcome", Text, nullable=False),
    Column("actor", Text),
    Column("given_at", Moment, nullable=False),
)

pins = Table(
    "pins",
    metadata,
    Column("id", Integer, primary_key=True),
    repo_id(),
    Column("fingerprint", Text, nullable=False),
    # The crash's first report, and how fingerprints were made, when the answer was pinned.
    Column("number", Integer, nullable=False),
    Column("model_format", Text, nullable=False),
    Column("reply", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("pinned_at", Moment, nullable=False),
    # A pin that was replaced or unpinned is kept for Undo.
    Column("removed_at", Moment),
    Index(None, "repo_id", "fingerprint"),
)

saved_replies = Table(
    "saved_replies",
    metadata,
    repo_id(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("text", Text, nullable=False),
    Column("labels", JSON, nullable=False),
    # The reason for which it closes the issue, or empty.
    Column("closes", Text, nullable=False),
)

label_switches = Table(
    "label_switches",
    metadata,
    repo_id(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("mode", Text, nullable=False),
)

# Issues that look mislabelled to the model, but that a maintainer found right.
label_dismissals = Table(
    "label_dismissals",
    metadata,
    repo_id(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
)

precision_targets = Table(
    "precision_targets",
    metadata,
    repo_id(primary_key=True),
    Column("target", Float, nullable=False),
)

# How sure the bot must be of a match, where that was set in the dashboard.
match_bars = Table(
    "match_bars",
    metadata,
    repo_id(primary_key=True),
    Column("related", Float, nullable=False),
    Column("duplicate", Float, nullable=False),
)

# What people did through the bot.
audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    repo_id(),
    Column("number", Integer),
    Column("actor", Text, nullable=False),
    Column("deed", Text, nullable=False),
    Column("done_at", Moment, nullable=False),
    Index(None, "repo_id", "done_at"),
)
