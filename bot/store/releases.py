"""Reads and writes releases, with the pull requests that each holds."""

import zlib
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select

from bot.issues.project_records import ReleaseRecord
from bot.store import citations, pages, repos
from bot.store.repos import Repo
from bot.store.tables import releases
from classifier.issues import Release

FIELDS = ("name", "published_at", "is_prerelease", "notes", "url", "changes")
# Built once, as every triage runs it.
_CHECKSUM = select(func.sum(releases.c.checksum)).where(releases.c.repo_id == bindparam("repo"))


def save(db: Connection, repo: Repo, records: Sequence[ReleaseRecord]) -> set[str]:
    """Stores releases, and returns the names of those that are new or changed. One that is a draft again is removed."""
    repos.lock(db, repo)
    remove(db, repo, [record.name for record in records if record.is_draft])
    changed = set()
    for record in (record for record in records if not record.is_draft):
        row = db.execute(select(releases).filter_by(repo_id=repo.id, name=record.name)).first()
        held = FIELDS if row is None else record.model_fields_set.intersection(FIELDS)
        values: dict[str, Any] = {name: getattr(row, name, None) for name in FIELDS}
        values |= {name: getattr(record, name) for name in held}
        if row is None or any(getattr(row, name) != value for name, value in values.items()):
            db.execute(delete(releases).filter_by(repo_id=repo.id, name=record.name))
            db.execute(insert(releases).values(repo_id=repo.id, checksum=zlib.crc32(repr(values).encode()), **values))
            changed.add(record.name)
            citations.follow_items(db, repo, "change", values["changes"] or ())
            if row:
                pages.follow_edit(db, repo, record.name, row.notes, values["notes"])
    return changed


def remove(db: Connection, repo: Repo, names: Collection[str]) -> None:
    """Deletes releases, and the comments' words on them: their notes, and that they hold a fix."""
    if names:
        gone = delete(releases).where(releases.c.repo_id == repo.id, releases.c.name.in_(names))
        for name, held in db.execute(gone.returning(releases.c.name, releases.c.changes)).all():
            citations.purge_items(db, repo, "change", held or ())
            pages.purge_quotes(db, repo, [name])


def everything(db: Connection, repo: Repo) -> list[Release]:
    """Lists the releases by name. One whose changes are unknown has none."""
    rows = db.execute(select(releases).filter_by(repo_id=repo.id).order_by(releases.c.name))
    return [Release(r.name, r.published_at, tuple(r.changes or ()), r.is_prerelease, r.notes, r.url) for r in rows]


def with_unknown_changes(db: Connection, repo: Repo) -> set[str]:
    return set(db.scalars(select(releases.c.name).filter_by(repo_id=repo.id).where(releases.c.changes.is_(None))))


def checksum(db: Connection, repo: Repo) -> int:
    """Returns a number that changes when any release does. It is 0 where there is none."""
    return int(db.scalar(_CHECKSUM, {"repo": repo.id}) or 0)
