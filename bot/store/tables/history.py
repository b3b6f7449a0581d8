"""What the forge holds: repositories, issues, comments and labels."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
)

from bot.store.tables.base import Moment, metadata, repo_id

repos = Table(
    "repos",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("forge_id", Text),
    # OWNER/NAME after a renaming or a transfer, as the forge's API gave it.
    Column("moved_to", Text),
    # Null until the forge has said; such a repository is treated as private.
    Column("private", Boolean),
    Column("connected_at", Moment),
    Column("synced_at", Moment),
    Column("sync_state", JSON, nullable=False),
    # Goes up with each change to the issues, so that a loaded model can ask what is new.
    Column("revision", Integer, nullable=False),
    # Up to here, synced changes have been looked through for edits and feedback.
    Column("caught_up_revision", Integer, nullable=False),
    # How far its pull requests, releases, docs and discussions were read.
    Column("project_state", JSON(none_as_null=True)),
    # Whether the forge lists it under a wildcard of the config.
    Column("found", Boolean),
    # When the forge was last asked for its list of labels.
    Column("labels_read_at", Moment),
    # The setting by which the stored posts were credited to their authors.
    Column("mirror_accounts", JSON(none_as_null=True)),
    # Why its texts could not be embedded, when that was last tried.
    Column("embedding_trouble", Text),
    # Up to here, changed issues have been looked through for attachments.
    Column("attachments_revision", Integer, nullable=False, server_default="0"),
)

issues = Table(
    "issues",
    metadata,
    Column("id", Integer, primary_key=True),
    repo_id(),
    Column("number", Integer, nullable=False),
    Column("title", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("author", Text),
    Column("author_association", Text),
    # Of a post in another's name: its account, and the name on its "Created by:" line. `author` is one of the two.
    Column("mirrored_by", Text),
    Column("claimed_author", Text),
    Column("by_bot", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("state_reason", Text),
    Column("created_at", Moment),
    Column("updated_at", Moment),
    Column("closed_at", Moment),
    # The forge's or the file's own link. Links made in comments are read from the thread.
    Column("duplicate_of", Integer),
    Column("url", Text),
    # What maintainers told the bot itself: the original, and the forge's id of the comment that is the fix.
    Column("confirmed_original", Integer),
    Column("marked_fix", Text),
    Column("assignees", JSON(none_as_null=True)),
    # Why its text is gone. The row stays, emptied, so that a late webhook cannot bring the text back.
    Column("withheld", Text),
    Column("revision", Integer, nullable=False),
    UniqueConstraint("repo_id", "number"),
    Index(None, "repo_id", "revision"),
    Index(None, "repo_id", "state"),
    Index(None, "repo_id", "created_at"),
)

comments = Table(
    "comments",
    metadata,
    Column("id", Integer, primary_key=True),
    repo_id(),
    Column("number", Integer, nullable=False),
    Column("forge_id", Text),
    Column("body", Text, nullable=False),
    Column("author", Text),
    Column("author_association", Text),
    Column("created_at", Moment),
    Column("updated_at", Moment),
    Column("reactions", Integer, nullable=False),
    Column("url", Text),
    # As on an issue. A comment in another's name gives no command.
    Column("mirrored_by", Text),
    Column("claimed_author", Text),
    Column("deleted", Boolean, nullable=False),
    Index(None, "repo_id", "number"),
    Index(None, "repo_id", "number", "forge_id"),
    Index(None, "repo_id", "created_at"),
)

attachments = Table(
    "attachments",
    metadata,
    Column("id", Integer, primary_key=True),
    repo_id(),
    Column("number", Integer, nullable=False),
    # As the reporter's post has it. The row goes when no post of theirs does.
    Column("link", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("is_image", Boolean, nullable=False),
    # The lines that hold its error. Empty if it has none, or was not read.
    Column("text", Text, nullable=False),
    Column("doubts", JSON(none_as_null=True)),
    # Null once it is read, or given up.
    Column("due_at", Moment),
    # Null for a file of the history, which no answer waits for.
    Column("awaited_since", Moment),
    Column("tries", Integer, nullable=False),
    Index(None, "repo_id", "number"),
    Index(None, "repo_id", "due_at"),
)

labels = Table(
    "labels",
    metadata,
    repo_id(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("color", Text),
    # Outlives a renaming.
    Column("forge_id", Text),
)

label_renames = Table(
    "label_renames",
    metadata,
    repo_id(primary_key=True),
    # A model that was trained before this revision knows the label by its old name.
    Column("revision", Integer, primary_key=True),
    Column("old", Text, nullable=False),
    Column("new", Text, nullable=False),
)

issue_labels = Table(
    "issue_labels",
    metadata,
    repo_id(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("name", Text, primary_key=True),
    # "present", or "removed" once a person has taken it off. What is still to be sent is in the action log alone.
    Column("state", Text, nullable=False),
    # Applied by the bot and confirmed by nobody, and so not training data.
    Column("by_bot", Boolean, nullable=False),
)
