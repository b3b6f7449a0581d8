"""Stores issues that were read from files."""

from collections.abc import Sequence

from bot.issues.records import IssueRecord
from bot.store import issues
from bot.store.database import Database
from bot.store.repos import Repo
from classifier.settings import Progress

# Short transactions, so that a running service can store webhooks in between.
BATCH = 500


def import_issues(database: Database, repo: Repo, records: Sequence[IssueRecord], progress: Progress) -> int:
    """Returns how many were new or changed."""
    changed: set[int] = set()
    for start in range(0, len(records), BATCH):
        progress("Storing issues", start, len(records))
        with database.writing() as db:
            changed |= issues.save(db, repo, records[start : start + BATCH])
    return len(changed)
