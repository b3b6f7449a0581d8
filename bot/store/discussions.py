"""Keeps answered discussions among the issues, as solved threads whose fix is the accepted answer."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, select

from bot.issues.records import IssueRecord
from bot.store import issues, tables
from bot.store.repos import Repo


def save(db: Connection, repo: Repo, records: Sequence[IssueRecord]) -> None:
    """Stores those that have an answer, and withholds those that have lost it."""
    answers = {record.number: record.comments[0].id for record in records if record.comments}
    for number in issues.save(db, repo, [record for record in records if record.number in answers]):
        issues.annotate(db, repo, number, marked_fix=answers[number])
    withhold(db, repo, numbers(db, repo) & {record.number for record in records} - answers.keys())


def withhold(db: Connection, repo: Repo, gone: Collection[int]) -> None:
    for number in gone:
        issues.withhold(db, repo, number, "missing", updated_at=None)


def numbers(db: Connection, repo: Repo) -> set[int]:
    rows = select(*tables.issues.c["number", "url"]).filter_by(repo_id=repo.id)
    found = db.execute(rows.where(tables.issues.c.url.like("%/discussions/%")))
    return {number for number, url in found if url.endswith(f"/discussions/{number}")}
