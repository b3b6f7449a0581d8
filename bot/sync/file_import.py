"""Stores what was read from files. A file changes only the fields that it holds, and undoes nothing newer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row

from bot.issues.project_records import ChangeRecord, ReleaseRecord
from bot.issues.records import IssueRecord
from bot.store import changes, comments, issue_labels, issues, releases, repos
from bot.store.database import Database
from bot.store.repos import Repo
from classifier.settings import Progress

# Short transactions, so that a running service can store webhooks in between.
BATCH = 500
CLOSING_FIELDS = ("state_reason", "closed_at", "duplicate_of")
STORED_FIELDS = ("title", "body", "mirrored_by", "claimed_author", "by_bot", "state", *CLOSING_FIELDS)


@dataclass(frozen=True)
class ImportReport:
    changed: int
    # Issues whose stored text and state were kept, as the file's may be older.
    outdated: int


def import_issues(database: Database, repo: Repo, records: Sequence[IssueRecord], progress: Progress) -> ImportReport:
    changed: set[int] = set()
    outdated: set[int] = set()
    for start in range(0, len(records), BATCH):
        progress("Storing issues", start, len(records))
        with database.writing() as db:
            repos.lock(db, repo)
            for batch in _without_repeats(records[start : start + BATCH]):
                stored = issues.rows(db, repo, [record.number for record in batch])
                outdated |= {r.number for r in batch if r.number in stored and _is_outdated(r, stored[r.number], repo)}
                changed |= _store(db, repo, batch, stored)
    return ImportReport(len(changed), len(outdated))


def import_changes(database: Database, repo: Repo, records: Sequence[ChangeRecord], progress: Progress) -> int:
    """Stores pull requests, and counts those that are new or changed."""
    changed: set[int] = set()
    for start in range(0, len(records), BATCH):
        progress("Storing pull requests", start, len(records))
        with database.writing() as db:
            changed |= changes.save(db, repo, records[start : start + BATCH])
    return len(changed)


def import_releases(database: Database, repo: Repo, records: Sequence[ReleaseRecord]) -> int:
    """Stores releases, and counts those that are new or changed."""
    with database.writing() as db:
        return len(releases.save(db, repo, records))


def _without_repeats(records: Sequence[IssueRecord]) -> list[list[IssueRecord]]:
    """Splits the records where a number comes again, so that the later record is merged with the earlier one."""
    batches: list[dict[int, IssueRecord]] = [{}]
    for record in records:
        if record.number in batches[-1]:
            batches.append({})
        batches[-1][record.number] = record
    return [list(batch.values()) for batch in batches]


def _store(db: Connection, repo: Repo, records: Sequence[IssueRecord], stored: dict[int, Row[Any]]) -> set[int]:
    merged, new_comments = [], []
    for record in records:
        row = stored.get(record.number)
        if row is None:
            merged.append(record)
        elif _is_outdated(record, row, repo):
            if record.updated_at is None and not row.withheld:
                merged.append(_additions(record, row, issue_labels.states(db, repo, record.number)))
        elif _is_synced(row, repo) and not row.withheld:
            # A comment that is missing from the stored thread, and is not new, was deleted.
            later = (c for c in record.comments or () if c.created_at and c.created_at > row.updated_at)
            new_comments += [comment.model_copy(update={"issue": record.number}) for comment in later]
            merged.append(_completed(record, row).model_copy(update={"comments": None}))
        else:
            merged.append(_completed(record, row))
    changed = issues.save(db, repo, merged)
    with_new_comments = comments.save(db, repo, new_comments) if new_comments else set()
    issues.mark_changed(db, repo, with_new_comments)
    return changed | with_new_comments


def _is_synced(row: Row[Any], repo: Repo) -> bool:
    return bool(repo.synced_at and row.updated_at)


def _is_outdated(record: IssueRecord, row: Row[Any], repo: Repo) -> bool:
    """Whether the stored issue may be newer. What the forge sent, or what is withheld, yields only to a later date."""
    if row.withheld in ("deleted", "missing"):
        return True
    if record.updated_at and row.updated_at and record.updated_at != row.updated_at:
        return bool(record.updated_at < row.updated_at)
    return _is_synced(row, repo) or bool(row.withheld and (row.updated_at or not record.updated_at))


def _completed(record: IssueRecord, row: Row[Any]) -> IssueRecord:
    """Fills in the fields that the file does not hold from the stored issue."""
    if record.confidential:
        return record
    held = set(record.model_fields_set)
    if "body" in held:
        held |= {"mirrored_by", "claimed_author"}
    if "state" in held and record.state == "open" and row.state == "closed":
        held.update(CLOSING_FIELDS)
    return record.model_copy(update={name: getattr(row, name) for name in STORED_FIELDS if name not in held})


def _additions(record: IssueRecord, row: Row[Any], label_states: dict[str, str]) -> IssueRecord:
    """Takes from an undated file only what undoes nothing: labels that the issue never had, and a missing original."""
    kept = {name: getattr(row, name) for name in STORED_FIELDS}
    if row.state == "closed":
        kept["duplicate_of"] = row.duplicate_of or record.duplicate_of
    present = [name for name, state in label_states.items() if state == "present"]
    added = [name for name in record.labels or () if name not in label_states]
    return IssueRecord(number=record.number, title="").model_copy(update=kept | {"labels": present + added})
