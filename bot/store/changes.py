"""Reads and writes pull requests. An older version never replaces a newer one."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from bot.issues.project_records import ChangeRecord, as_change
from bot.store import citations, embeddings, repos
from bot.store.repos import Repo
from bot.store.tables import changes
from classifier.issues import Change, in_filing_order

FIELDS = tuple(ChangeRecord.model_fields)
KEPT_WHEN_UNKNOWN = (
    "author",
    "author_association",
    "created_at",
    "updated_at",
    "merged_at",
    "url",
    "files",
    "closes",
    "merge_commit",
)
# What a comment that names a pull request rests on.
SHOWN = ("title", "body", "merged_at", "closed_at")
BATCH = 500


def save(db: Connection, repo: Repo, records: Sequence[ChangeRecord]) -> set[int]:
    """Stores up to a few hundred pull requests, and returns the numbers of those that are new or changed."""
    repos.lock(db, repo)
    latest = {record.number: record for record in records}
    stored = {row.number: _record(row) for row in _rows(db, repo, latest)}
    merged = (_merged(record, stored.get(number)) for number, record in latest.items())
    changed = [record for record in merged if dict(record) != dict(stored.get(record.number, {}))]
    _replace(db, repo, changed)
    for record in changed:
        if (old := stored.get(record.number)) and any(getattr(old, name) != getattr(record, name) for name in SHOWN):
            lost = citations.lost_words(f"{old.title} {old.body}", f"{record.title} {record.body}")
            citations.follow_items(db, repo, "change", [record.number], lost)
        elif not old:
            for number in as_change(record, repo.path).closes:
                citations.follow_state(db, repo, number)
    return {record.number for record in changed}


def purge(db: Connection, repo: Repo, number: int) -> None:
    """Deletes a pull request, and what the action log quotes of it."""
    repos.lock(db, repo)
    _delete(db, repo, [number])
    embeddings.purge(db, repo, "change", [number])
    citations.purge_items(db, repo, "change", [number])


def dated_numbers(db: Connection, repo: Repo, only: int | None = None) -> set[int]:
    """One with no date of change was imported from a file, and the forge need not have it."""
    query = select(changes.c.number).filter_by(repo_id=repo.id).where(changes.c.updated_at.is_not(None))
    return set(db.scalars(query if only is None else query.filter_by(number=only)))


def by_number(db: Connection, repo: Repo, numbers: Collection[int]) -> dict[int, Change]:
    return {row.number: as_change(_record(row), repo.path) for row in _rows(db, repo, numbers)}


def everything(db: Connection, repo: Repo) -> list[Change]:
    rows = db.execute(select(changes).filter_by(repo_id=repo.id).order_by(changes.c.number))
    return in_filing_order(as_change(_record(row), repo.path) for row in rows)


def count(db: Connection, repo: Repo) -> int:
    return db.scalar(select(func.count()).select_from(changes).filter_by(repo_id=repo.id)) or 0


def changed_since(db: Connection, repo: Repo, revision: int) -> list[int]:
    return list(db.scalars(select(changes.c.number).where(changes.c.repo_id == repo.id, changes.c.revision > revision)))


def files_merged_between(db: Connection, repo: Repo, start: datetime, end: datetime) -> dict[int, list[str]]:
    """Gives the files of each pull request that was merged after `start`, and by `end`."""
    query = select(*changes.c["number", "files"]).filter_by(repo_id=repo.id)
    rows = db.execute(query.where(changes.c.merged_at > start, changes.c.merged_at <= end))
    return {number: files or [] for number, files in rows}


def by_merge_commit(db: Connection, repo: Repo, commits: Collection[str]) -> dict[str, int]:
    """Gives the number of the pull request that each of a few thousand commits merged."""
    query = select(*changes.c["merge_commit", "number"]).filter_by(repo_id=repo.id)
    return {row.merge_commit: row.number for row in db.execute(query.where(changes.c.merge_commit.in_(commits)))}


def lacking_files(db: Connection, repo: Repo, merged_after: datetime, most: int) -> list[int]:
    query = select(changes.c.number).filter_by(repo_id=repo.id).where(changes.c.files.is_(None))
    newest = query.where(changes.c.merged_at > merged_after).order_by(changes.c.merged_at.desc())
    return list(db.scalars(newest.limit(most)))


def set_files(db: Connection, repo: Repo, number: int, files: list[str]) -> None:
    db.execute(update(changes).filter_by(repo_id=repo.id, number=number).values(files=files))


def _rows(db: Connection, repo: Repo, numbers: Collection[int]) -> Iterator[Row[Any]]:
    wanted = list(numbers)
    for start in range(0, len(wanted), BATCH):
        chosen = changes.c.number.in_(wanted[start : start + BATCH])
        yield from db.execute(select(changes).where(changes.c.repo_id == repo.id, chosen))


def _record(row: Row[Any]) -> ChangeRecord:
    return ChangeRecord.model_construct(**{name: getattr(row, name) for name in FIELDS})


def _merged(record: ChangeRecord, stored: ChangeRecord | None) -> ChangeRecord:
    if stored is None:
        return record
    if record.updated_at and stored.updated_at and record.updated_at < stored.updated_at:
        record, stored = stored, record
    unknown = [name for name in KEPT_WHEN_UNKNOWN if getattr(record, name) is None]
    # A file that lacks a field does not empty it. A forge, which dates its records, leaves out what is empty.
    unknown += [name for name in ("body", "closed_at") if not (record.updated_at or name in record.model_fields_set)]
    values = {name: getattr(stored if name in unknown else record, name) for name in FIELDS}
    values["is_rewritten"] = stored.is_rewritten or bool(stored.merged_at and values["body"] != stored.body)
    return ChangeRecord.model_construct(**values)


def _delete(db: Connection, repo: Repo, numbers: Collection[int]) -> None:
    db.execute(delete(changes).where(changes.c.repo_id == repo.id, changes.c.number.in_(numbers)))


def _replace(db: Connection, repo: Repo, records: Sequence[ChangeRecord]) -> None:
    if not records:
        return
    _delete(db, repo, [record.number for record in records])
    revision = repos.next_revision(db, repo)
    db.execute(insert(changes), [dict(record, repo_id=repo.id, revision=revision) for record in records])
