"""What a repository has beside its issues: pull requests, releases and pages of documentation."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Index, Integer, Table, Text, false

from bot.store.tables.base import Moment, metadata, repo_id

changes = Table(
    "changes",
    metadata,
    repo_id(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("title", Text, nullable=False),
    Column("body", Text, nullable=False),
    Column("author", Text),
    Column("created_at", Moment),
    Column("updated_at", Moment),
    Column("merged_at", Moment),
    Column("closed_at", Moment),
    Column("url", Text),
    # Both are null until a source has said. `closes` holds the forge's own links, and not what closing words name.
    Column("files", JSON(none_as_null=True)),
    Column("closes", JSON(none_as_null=True)),
    Column("merge_commit", Text),
    Column("revision", Integer, nullable=False, server_default="0"),
    Column("author_association", Text),
    # Its description has changed since it was merged.
    Column("is_rewritten", Boolean, nullable=False, server_default=false()),
    Index(None, "repo_id", "merged_at"),
    Index(None, "repo_id", "merge_commit"),
    Index(None, "repo_id", "revision"),
)

releases = Table(
    "releases",
    metadata,
    repo_id(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("published_at", Moment),
    Column("is_prerelease", Boolean, nullable=False),
    Column("notes", Text, nullable=False),
    Column("url", Text),
    # The numbers of the pull requests that it is the first to hold. Null until a source has said.
    Column("changes", JSON(none_as_null=True)),
    # Of the other columns, so that a cache can ask whether any release has changed.
    Column("checksum", BigInteger, nullable=False),
)

pages = Table(
    "pages",
    metadata,
    repo_id(primary_key=True),
    Column("path", Text, primary_key=True),
    Column("text", Text, nullable=False),
    Column("url", Text),
    # The forge's hash of the file, or else one of the text.
    Column("sha", Text, nullable=False),
)
