"""Which crash each issue shows, and which crashes are one problem."""

from sqlalchemy import JSON, Column, Integer, Table, Text

from bot.store.tables.base import metadata, repo_id

# The issues that hold a trace or are marked as duplicates. When fingerprints change, these rows map old to new.
crash_reports = Table(
    "crash_reports",
    metadata,
    repo_id(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("fingerprint", Text),
    Column("original", Integer),
)

crash_indexes = Table(
    "crash_indexes",
    metadata,
    repo_id(primary_key=True),
    # How the fingerprints in `crash_reports` were made, and the repository's revision that they are current with.
    Column("format", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    # Lists of the fingerprints that are one problem. Kept here, as every triage looks them up.
    Column("groups", JSON, nullable=False),
)

# Maintainers' merges and splits. Fingerprints with the same edit and part belong together; the latest edit counts.
crash_placements = Table(
    "crash_placements",
    metadata,
    repo_id(primary_key=True),
    Column("edit", Integer, primary_key=True),
    Column("fingerprint", Text, primary_key=True),
    Column("part", Integer, nullable=False),
)
