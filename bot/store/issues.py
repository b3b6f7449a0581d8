"""Writes issues, from whichever source. An older version never replaces a newer one."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from bot.issues.records import IssueRecord, author_of
from bot.store import actions, attachments, citations, comments, embeddings, issue_labels, repos, tables
from bot.store.repos import Repo
from bot.store.tables import issues

# Only a deletion is for good: an issue can be made public again, or come back into the token's sight.
Withheld = Literal["deleted", "confidential", "missing"]
COPIED = ("title", "body", "by_bot", "mirrored_by", "claimed_author", "state", "state_reason", "closed_at")
KEPT_WHEN_UNKNOWN = ("author", "author_association", "created_at", "updated_at", "url")


def save(db: Connection, repo: Repo, records: Sequence[IssueRecord], read_at: datetime | None = None) -> set[int]:
    """Stores up to a few hundred issues, and returns the numbers of those that are new or changed.

    `read_at` is when the forge was asked for them.
    """
    revision = repos.next_revision(db, repo)
    latest = {record.number: record for record in records}
    stored = rows(db, repo, latest)
    current, new_rows, changed = [], [], set()
    for number, record in latest.items():
        row = stored.get(number)
        if row and _is_stale(record, row):
            continue
        if record.confidential:
            withhold(db, repo, number, "confidential", updated_at=record.updated_at)
            continue
        current.append(record)
        values = _values(record.credited(repo.mirror_accounts), row)
        if row is None:
            new_rows.append(values | {"repo_id": repo.id, "number": number, "revision": revision})
        elif differing := {key: value for key, value in values.items() if getattr(row, key) != value}:
            db.execute(update(issues).where(issues.c.id == row.id).values(differing))
            if differing.keys() - {"updated_at", "mirrored_by", "claimed_author", "assignees"}:
                changed.add(number)
            if "title" in differing:
                citations.follow_title(db, repo, number, row.title, record.title)
            if differing.keys() & {"state", "duplicate_of"}:
                citations.follow_state(db, repo, number)
            if "body" in differing:
                citations.purge_lost_evidence(db, repo, number, row.body)
    if new_rows:
        db.execute(insert(issues), new_rows)
    changed |= issue_labels.mirror(db, repo, {r.number: r.labels for r in current if r.labels is not None}, read_at)
    changed |= comments.replace_threads(db, repo, {r.number: r.comments for r in current if r.comments is not None})
    mark_changed(db, repo, changed & stored.keys())
    return changed | {row["number"] for row in new_rows}


def rows(db: Connection, repo: Repo, numbers: Collection[int]) -> dict[int, Row[Any]]:
    """Reads the stored rows of a few hundred issues, withheld ones included."""
    found = db.execute(select(issues).where(issues.c.repo_id == repo.id, issues.c.number.in_(numbers)))
    return {row.number: row for row in found}


def last_update(db: Connection, repo: Repo, number: int) -> datetime | None:
    moment: datetime | None = db.scalar(select(issues.c.updated_at).filter_by(repo_id=repo.id, number=number))
    return moment


def back_in_sight(db: Connection, repo: Repo, records: Sequence[IssueRecord]) -> list[int]:
    """Lists the withheld issues that the forge shows again. Their threads were purged, and need reading again."""
    public = [record.number for record in records if not record.confidential]
    query = select(issues.c.number).filter_by(repo_id=repo.id).where(issues.c.withheld != "deleted")
    return list(db.scalars(query.where(issues.c.number.in_(public))))


def confirmed_original(db: Connection, repo: Repo, number: int) -> int | None:
    original: int | None = db.scalar(select(issues.c.confirmed_original).filter_by(repo_id=repo.id, number=number))
    return original


def annotate(db: Connection, repo: Repo, number: int, **marks: int | str | None) -> None:
    """Stores what a maintainer told the bot about the issue: `confirmed_original` or `marked_fix`."""
    chosen = update(issues).filter_by(repo_id=repo.id, number=number)
    db.execute(chosen.values(revision=repos.next_revision(db, repo), **marks))
    citations.follow_state(db, repo, number)


def set_assignees(db: Connection, repo: Repo, number: int, assignees: list[str]) -> None:
    db.execute(update(issues).filter_by(repo_id=repo.id, number=number, withheld=None).values(assignees=assignees))


def mark_changed(db: Connection, repo: Repo, numbers: Collection[int]) -> None:
    """Raises the issues' revision, so that every loaded model reads them again, and drops the files they lost."""
    if numbers:
        chosen = update(issues).where(issues.c.repo_id == repo.id, issues.c.number.in_(numbers))
        db.execute(chosen.values(revision=repos.next_revision(db, repo)))
        attachments.purge_unlinked(db, repo, numbers)


def credit_mirrors(db: Connection, repo: Repo, accounts: list[str]) -> None:
    """Credits each post that names another author again, if the accounts that may do so have changed."""
    if repo.mirror_accounts == accounts:
        return
    repos.change(db, repo, mirror_accounts=accounts)
    changed = set()
    for table in (issues, tables.comments):
        claims = select(*table.c["id", "number", "author", "mirrored_by", "claimed_author"]).filter_by(repo_id=repo.id)
        for row in db.execute(claims.where(table.c.claimed_author.is_not(None))).all():
            if (author := author_of(row.mirrored_by, row.claimed_author, accounts)) != row.author:
                db.execute(update(table).filter_by(id=row.id).values(author=author))
                changed.add(row.number)
    for number in changed:
        mark_changed(db, repo, [number])
        citations.follow_state(db, repo, number)


def busiest_unlisted_mirror(db: Connection, repo: Repo) -> tuple[str | None, int]:
    """The account with the most issues whose "Created by:" line does not count, and how many they are."""
    query = (
        select(issues.c.author, func.count())
        .filter_by(repo_id=repo.id)
        .where(issues.c.author != issues.c.claimed_author)
    )
    row = db.execute(query.group_by(issues.c.author).order_by(func.count().desc())).first()
    return (row[0], row[1]) if row else (None, 0)


def withhold(db: Connection, repo: Repo, number: int, why: Withheld, **kept: Any) -> None:
    """Purges the issue's text from the store: its own, its thread's, and what the action log quotes of it."""
    emptied: dict[str, Any] = {
        "title": "",
        "body": "",
        "author": None,
        "mirrored_by": None,
        "claimed_author": None,
        "url": None,
        "assignees": None,
        "duplicate_of": None,
        "by_bot": False,
    }
    emptied |= {"state": "closed", "withheld": why, "revision": repos.next_revision(db, repo), **kept}
    if not db.execute(update(issues).filter_by(repo_id=repo.id, number=number).values(emptied)).rowcount:
        db.execute(insert(issues).values(repo_id=repo.id, number=number, **emptied))
    for table in (tables.comments, tables.attachments, tables.issue_labels, tables.suggestions, tables.feedback):
        db.execute(delete(table).filter_by(repo_id=repo.id, number=number))
    embeddings.purge(db, repo, "issue", [number])
    actions.purge_on(db, repo, number)
    citations.purge_issue(db, repo, number)


def _is_stale(record: IssueRecord, row: Row[Any]) -> bool:
    if row.withheld == "deleted":
        return True
    if not (record.updated_at and row.updated_at):
        return row.withheld is not None and record.updated_at is None
    # Dates come in whole seconds, and in a tie an issue stays hidden.
    return bool(record.updated_at <= row.updated_at if row.withheld else record.updated_at < row.updated_at)


def _values(record: IssueRecord, row: Row[Any] | None) -> dict[str, Any]:
    values = {key: getattr(record, key) for key in COPIED}
    values |= {key: getattr(record, key) or getattr(row, key, None) for key in KEPT_WHEN_UNKNOWN}
    values["assignees"] = record.assignees or None
    # Some webhooks do not say which account filed the issue.
    if row and record.mirrored_by == "":
        values["mirrored_by"] = row.mirrored_by or row.author or ""
    # Webhooks do not name the original, so a link that a sync found stays while the issue is closed.
    from_forge_and_closed = record.updated_at and record.state == "closed"
    kept_link = row.duplicate_of if row and from_forge_and_closed else None
    return values | {"duplicate_of": record.duplicate_of or kept_link, "withheld": None}
