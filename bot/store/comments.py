"""Writes people's comments. The bot's own are never stored here, so it cannot learn from them.

A reply that it posted for a maintainer is that maintainer's comment.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, or_, select, union, update

from bot.issues.records import SIGNED_MARKER, CommentRecord
from bot.store import citations
from bot.store.actions import REPLY
from bot.store.repos import Repo
from bot.store.tables import actions, comments, issues, replies
from classifier.issues import MAINTAINER_ROLES

COPIED = (
    "body",
    "author",
    "author_association",
    "created_at",
    "updated_at",
    "reactions",
    "url",
    "mirrored_by",
    "claimed_author",
)


def save(db: Connection, repo: Repo, records: Sequence[CommentRecord]) -> set[int]:
    """Adds or updates comments from the forge, and returns the issues whose threads changed."""
    numbers = {record.issue for record in records}
    shown = select(issues.c.number).filter_by(repo_id=repo.id, withheld=None).where(issues.c.number.in_(numbers))
    visible = set(db.scalars(shown))
    own_ids = (
        select(it.c.forge_id).filter_by(repo_id=repo.id).where(it.c.number.in_(visible)) for it in (replies, actions)
    )
    own = set(db.scalars(union(*own_ids))) - {None}
    signed = select(*actions.c["forge_id", "actor"]).filter_by(repo_id=repo.id, kind=REPLY)
    signers = {id_: name for id_, name in db.execute(signed.where(actions.c.number.in_(visible))) if id_}
    own -= signers.keys()
    records = [_as_said_by(signers[it.id], it) if it.id in signers else it for it in records]
    stored = _StoredComments(db, repo, records)
    new_rows, changed = [], set()
    for record in {record.id or index: record for index, record in enumerate(records)}.values():
        if record.issue is None or record.issue not in visible or record.has_marker or record.id in own:
            continue
        number, record = record.issue, record.credited(repo.mirror_accounts)
        row = stored.take(record)
        if row is None:
            new_rows.append(_values(record) | {"repo_id": repo.id, "number": number})
        elif _is_update(record, row):
            db.execute(update(comments).where(comments.c.id == row.id).values(_values(record)))
            if row.body != record.body and record.author_association not in MAINTAINER_ROLES:
                # A maintainer vouched for the old text.
                marked = update(issues).filter_by(repo_id=repo.id, number=number, marked_fix=record.id)
                db.execute(marked.values(marked_fix=None))
            # Editing is how people take a secret or a bad link out.
            if row.body not in record.body or (row.claimed_author and row.author != record.author):
                _retract(db, repo, row, record.id)
        else:
            continue
        changed.add(number)
    if new_rows:
        db.execute(insert(comments), new_rows)
    return changed


def replace_threads(db: Connection, repo: Repo, threads: Mapping[int, Sequence[CommentRecord]]) -> set[int]:
    """Stores whole threads, as files give them, and returns the issues whose threads changed."""
    stored = _stored_threads(db, repo, threads)
    new_rows: list[dict[str, Any]] = []
    lost: list[Row[Any]] = []
    changed = set()
    for number, thread in threads.items():
        deleted = {row.forge_id for row in stored[number] if row.deleted}
        kept_records = (record for record in thread if not record.has_marker and record.id not in deleted)
        wanted = [_values(record.credited(repo.mirror_accounts)) for record in kept_records]
        if [values["body"] for values in wanted] != [row.body for row in stored[number] if not row.deleted]:
            changed.add(number)
            kept = {values["body"] for values in wanted}
            lost += (row for row in stored[number] if not row.deleted and row.body not in kept)
        new_rows += (values | {"repo_id": repo.id, "number": number} for values in wanted)
    if threads:
        db.execute(delete(comments).filter_by(repo_id=repo.id, deleted=False).where(comments.c.number.in_(threads)))
    if new_rows:
        db.execute(insert(comments), new_rows)
    for row in lost:
        _retract(db, repo, row, row.forge_id)
    return changed


def purge(db: Connection, repo: Repo, number: int, record: CommentRecord) -> None:
    """Deletes a comment's text. An empty row stays, so that a late webhook cannot bring the text back."""
    record = record.model_copy(update={"issue": number})
    if row := _StoredComments(db, repo, [record]).take(record):
        db.execute(delete(comments).where(comments.c.id == row.id))
        citations.purge_lost_evidence(db, repo, number, row.body)
    emptied = _values(CommentRecord(id=record.id)) | {"deleted": True}
    db.execute(insert(comments).values(repo_id=repo.id, number=number, **emptied))
    citations.purge_comment(db, repo, number, record.id)


def forget(db: Connection, repo: Repo, number: int, forge_id: str) -> None:
    """For a comment of the bot's whose marker the forge stripped, so that it was stored as a person's."""
    db.execute(delete(comments).filter_by(repo_id=repo.id, number=number, forge_id=forge_id))


def find(db: Connection, repo: Repo, number: int, forge_id: str) -> Row[Any] | None:
    query = select(comments).filter_by(repo_id=repo.id, number=number, forge_id=forge_id, deleted=False)
    return db.execute(query).first()


def forge_ids(db: Connection, repo: Repo) -> dict[str, int]:
    """Maps the forge's id of each stored comment to its issue."""
    query = select(comments.c.forge_id, comments.c.number).filter_by(repo_id=repo.id, deleted=False)
    return {row.forge_id: row.number for row in db.execute(query) if row.forge_id}


def _stored_threads(db: Connection, repo: Repo, numbers: Collection[int]) -> defaultdict[int, list[Row[Any]]]:
    threads = defaultdict(list)
    query = select(comments).where(comments.c.repo_id == repo.id, comments.c.number.in_(list(numbers)))
    for row in db.execute(query.order_by(comments.c.id)):
        threads[row.number].append(row)
    return threads


class _StoredComments:
    """Finds the stored rows of a few comments, without reading the rest of their threads."""

    def __init__(self, db: Connection, repo: Repo, records: Sequence[CommentRecord]) -> None:
        numbers, ids = {record.issue for record in records}, {record.id for record in records} - {None}
        on_issues = select(comments).filter_by(repo_id=repo.id).where(comments.c.number.in_(numbers))
        with_ids = db.execute(on_issues.where(comments.c.forge_id.in_(ids)))
        self._by_id = {(row.number, row.forge_id): row for row in with_ids}
        # An imported comment may have no id, and is then known by its text or its date.
        is_alike = or_(
            comments.c.body.in_({record.body for record in records}),
            comments.c.created_at.in_({record.created_at for record in records} - {None}),
        )
        self._imported: defaultdict[int | None, list[Row[Any]]] = defaultdict(list)
        for row in db.execute(on_issues.filter_by(forge_id=None).where(is_alike).order_by(comments.c.id)):
            self._imported[row.number].append(row)

    def take(self, record: CommentRecord) -> Row[Any] | None:
        """Returns the comment's row, which no other comment can then have."""
        if row := self._by_id.get((record.issue, record.id)):
            return row
        imported = self._imported[record.issue]
        for index, row in enumerate(imported):
            if row.body == record.body or (row.created_at and row.created_at == record.created_at):
                return imported.pop(index)
        return None


def _as_said_by(maintainer: str, reply: CommentRecord) -> CommentRecord:
    """Takes off the marker, and the small print that names the maintainer."""
    text = reply.body.strip().removeprefix(SIGNED_MARKER).rsplit("\n<sub>", 1)[0].strip()
    return reply.model_copy(update={"body": text, "author": maintainer, "author_association": "MEMBER"})


def _retract(db: Connection, repo: Repo, old: Row[Any], forge_id: str | None) -> None:
    """Purges the bot's comments that quote a comment's old text, or took evidence from it."""
    citations.purge_comment(db, repo, old.number, forge_id)
    citations.purge_lost_evidence(db, repo, old.number, old.body)


def _is_update(record: CommentRecord, row: Row[Any]) -> bool:
    if row.deleted or (record.updated_at and row.updated_at and record.updated_at < row.updated_at):
        return False
    return any(getattr(row, key) != value for key, value in _values(record).items())


def _values(record: CommentRecord) -> dict[str, Any]:
    return {key: getattr(record, key) for key in COPIED} | {"forge_id": record.id, "deleted": False}
