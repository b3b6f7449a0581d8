"""Writes people's comments. The bot's own are never stored here, so it cannot learn from them."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, update

from bot.issues.records import CommentRecord
from bot.store import citations
from bot.store.repos import Repo
from bot.store.tables import comments, issues, replies

COPIED = ("body", "author", "author_association", "created_at", "updated_at", "reactions", "url")


def save(db: Connection, repo: Repo, records: Sequence[CommentRecord]) -> set[int]:
    """Adds or updates comments from the forge, and returns the issues whose threads changed."""
    on_issues = issues.c.number.in_({record.issue for record in records})
    visible = set(db.scalars(select(issues.c.number).filter_by(repo_id=repo.id, withheld=None).where(on_issues)))
    threads = _stored_threads(db, repo, visible)
    own_ids = select(replies.c.forge_id).filter_by(repo_id=repo.id).where(replies.c.number.in_(visible))
    own = set(db.scalars(own_ids)) - {None}
    new_rows, changed = [], set()
    for record in {record.id: record for record in records}.values():
        if record.issue is None or record.issue not in visible or record.has_marker or record.id in own:
            continue
        values = _values(record)
        row = _stored_twin(record, threads[record.issue])
        if row is None:
            new_rows.append(values | {"repo_id": repo.id, "number": record.issue})
        elif _is_news(record, row):
            db.execute(update(comments).where(comments.c.id == row.id).values(values))
            threads[record.issue].remove(row)
            # Editing is how people take a secret or a bad link out.
            if row.body not in record.body:
                citations.purge_comment(db, repo, record.issue, record.id)
        else:
            continue
        changed.add(record.issue)
    if new_rows:
        db.execute(insert(comments), new_rows)
    return changed


def replace_threads(db: Connection, repo: Repo, threads: Mapping[int, Sequence[CommentRecord]]) -> set[int]:
    """Stores whole threads, as files give them, and returns the issues whose threads changed."""
    stored = _stored_threads(db, repo, threads)
    new_rows: list[dict[str, Any]] = []
    changed = set()
    for number, thread in threads.items():
        deleted = {row.forge_id for row in stored[number] if row.deleted}
        wanted = [_values(record) for record in thread if not record.has_marker and record.id not in deleted]
        if [values["body"] for values in wanted] != [row.body for row in stored[number] if not row.deleted]:
            changed.add(number)
        new_rows += (values | {"repo_id": repo.id, "number": number} for values in wanted)
    if threads:
        db.execute(delete(comments).filter_by(repo_id=repo.id, deleted=False).where(comments.c.number.in_(threads)))
    if new_rows:
        db.execute(insert(comments), new_rows)
    return changed


def purge(db: Connection, repo: Repo, number: int, record: CommentRecord) -> None:
    """The row stays, emptied, so that a late webhook cannot bring the text back."""
    if row := _stored_twin(record, _stored_threads(db, repo, [number])[number]):
        db.execute(delete(comments).where(comments.c.id == row.id))
    emptied = _values(CommentRecord(id=record.id)) | {"deleted": True}
    db.execute(insert(comments).values(repo_id=repo.id, number=number, **emptied))
    citations.purge_comment(db, repo, number, record.id)


def find(db: Connection, repo: Repo, number: int, forge_id: str) -> Row[Any] | None:
    query = select(comments).filter_by(repo_id=repo.id, number=number, forge_id=forge_id, deleted=False)
    return db.execute(query).first()


def forge_ids(db: Connection, repo: Repo) -> dict[str, int]:
    """The issue of each stored comment that came from the forge."""
    query = select(comments.c.forge_id, comments.c.number).filter_by(repo_id=repo.id, deleted=False)
    return {row.forge_id: row.number for row in db.execute(query) if row.forge_id}


def _stored_threads(db: Connection, repo: Repo, numbers: Collection[int]) -> defaultdict[int, list[Row[Any]]]:
    threads = defaultdict(list)
    query = select(comments).where(comments.c.repo_id == repo.id, comments.c.number.in_(list(numbers)))
    for row in db.execute(query.order_by(comments.c.id)):
        threads[row.number].append(row)
    return threads


def _stored_twin(record: CommentRecord, thread: list[Row[Any]]) -> Row[Any] | None:
    """An imported comment may have no id, and is then known by its text or its date."""
    by_id = (row for row in thread if row.forge_id == record.id)
    imported = (row for row in thread if row.forge_id is None)
    alike = (r for r in imported if r.body == record.body or (r.created_at and r.created_at == record.created_at))
    return next(by_id, None) or next(alike, None)


def _is_news(record: CommentRecord, row: Row[Any]) -> bool:
    if row.deleted or (record.updated_at and row.updated_at and record.updated_at < row.updated_at):
        return False
    return any(getattr(row, key) != value for key, value in _values(record).items())


def _values(record: CommentRecord) -> dict[str, Any]:
    own = {"forge_id": record.id, "mirrored": record.mirrored_by is not None, "deleted": False}
    return {key: getattr(record, key) for key in COPIED} | own
