"""What the bot was told, decided and did."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    false,
)

from bot.store.tables.base import Moment, metadata, repo_id

events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    repo_id(),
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
    repo_id(primary_key=True),
    Column("number", Integer, primary_key=True),
    # Set while the issue waits for an answer, or for a new one.
    Column("wanted_at", Moment),
    # The delivery, or the person, behind that wish.
    Column("delivery", Text),
    Column("wanted_by", Text),
    # Filed before the bot came: answered for the inbox, and not on the forge.
    Column("backlog", Boolean, nullable=False),
    Column("answered_at", Moment),
    Column("text_digest", Text),
    # Numbers, label names, confidences and this issue's own words, but no text of other issues.
    Column("answer", JSON),
    Column("silence", Text),
    # When a maintainer dealt with the issue, which takes it out of the inbox.
    Column("reviewed_at", Moment),
    # How things stood before the last decision in the inbox.
    Column("undo", JSON(none_as_null=True)),
    # A maintainer discarded the bot's comment, and has not asked for a new answer since.
    Column("discarded", Boolean, nullable=False, server_default=false()),
    Index(None, "repo_id", "wanted_at"),
)

actions = Table(
    "actions",
    metadata,
    Column("id", Integer, primary_key=True),
    repo_id(),
    Column("number", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    # A comment's Markdown, or a label's name.
    Column("content", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text),
    Column("attempts", Integer, nullable=False),
    # The person who asked for it or approved it. Null where the bot acted alone.
    Column("actor", Text),
    Column("delivery", Text),
    # When its cause reached the bot.
    Column("asked_at", Moment, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("finished_at", Moment),
    # The id of an action that has to be done first. If that is dropped, so is this one.
    Column("follows", Integer),
    # The last try that may have gone through: one that is under way, that succeeded, or whose outcome is unknown.
    Column("tried_at", Moment),
    # The forge's id of the comment that it posted in a maintainer's name.
    Column("forge_id", Text),
    Index(None, "repo_id", "number"),
    Index(None, "repo_id", "status", "due_at"),
    Index(None, "repo_id", "created_at"),
)

# The issues that a comment names or quotes, so that it can be redone when one of them is deleted.
citations = Table(
    "citations",
    metadata,
    repo_id(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("action_id", Integer, ForeignKey("actions.id"), primary_key=True),
    # The id of the comment that is quoted from that thread: null for none, empty for an imported one with no id.
    Column("quoted", Text),
)

# The pull requests, pages of documentation and maintainers' answers that a comment gives: by number, path or hash.
project_citations = Table(
    "project_citations",
    metadata,
    repo_id(primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("action_id", Integer, ForeignKey("actions.id"), primary_key=True),
)

# The bot's one comment on an issue. With no `forge_id`, it was sent and may or may not have arrived.
replies = Table(
    "replies",
    metadata,
    repo_id(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("forge_id", Text),
    Column("deleted", Boolean, nullable=False),
    Column("sent_at", Moment),
    # Until then the forge may still be storing that request, so it is not sent again.
    Column("in_doubt_until", Moment),
    Column("votes_read_at", Moment),
    # A comment that the bot deleted itself, such as a question that an answer took the place of.
    Column("replaced_id", Text),
)

commands = Table(
    "commands",
    metadata,
    repo_id(primary_key=True),
    Column("comment_id", Text, primary_key=True),
    Column("number", Integer, nullable=False),
    Column("handled", Boolean, nullable=False),
)

set_aside = Table(
    "set_aside",
    metadata,
    Column("id", Integer, primary_key=True),
    repo_id(),
    Column("item", Text, nullable=False),
    # The issue need not be stored: it may be what was invalid.
    Column("number", Integer),
    Column("reason", Text, nullable=False),
    Column("failed_at", Moment, nullable=False),
)
