"""Reads issues with their threads, as the classifier takes them. Withheld ones never come out."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from typing import Any

from sqlalchemy import Connection, Select, bindparam, exists, func, select

from bot.issues.command_syntax import without_commands
from bot.issues.duplicate_links import original_of
from bot.store.attachments import as_attachment
from bot.store.repos import Repo
from bot.store.tables import attachments, comments, feedback, issue_labels, issues
from classifier.issues import Comment, Issue, in_filing_order

# Well under both databases' limits on a statement's parameters.
NUMBERS_PER_QUERY = 5000

_ORIGINAL = func.coalesce(issues.c.confirmed_original, issues.c.duplicate_of).label("duplicate_of")
_ISSUE_FIELDS = ("number", "title", "body", "author", "created_at", "state", "state_reason", "closed_at", "url")
_ISSUES = (
    select(*issues.c[*_ISSUE_FIELDS, "marked_fix", "author_association"], _ORIGINAL)
    .filter_by(withheld=None)
    .order_by(issues.c.id)
)
_ISSUE_COLUMNS = _ISSUES.selected_columns.keys()
_COMMENTS = (
    select(
        *comments.c[
            "number", "body", "author", "author_association", "created_at", "reactions", "forge_id", "url", "updated_at"
        ]
    )
    .where(~comments.c.deleted)
    .order_by(comments.c.number, comments.c.id)
)
_ATTACHMENTS = (
    select(*attachments.c["number", "name", "text", "is_image", "doubts", "link"])
    .where(attachments.c.text != "")
    .order_by(attachments.c.id)
)
_CONFIRMED_LABELS = select(*issue_labels.c["number", "name"]).where(
    issue_labels.c.state == "present", ~issue_labels.c.by_bot
)


def everything(db: Connection, repo: Repo) -> list[Issue]:
    return in_filing_order(_read(db, repo, None))


def by_number(db: Connection, repo: Repo, numbers: Collection[int]) -> dict[int, Issue]:
    wanted = [int(number) for number in numbers]
    batches = (wanted[start : start + NUMBERS_PER_QUERY] for start in range(0, len(wanted), NUMBERS_PER_QUERY))
    return {issue.number: issue for batch in batches for issue in _read(db, repo, batch)}


def changed_since(db: Connection, repo: Repo, revision: int) -> list[int]:
    """Lists the issues that changed after that revision, withheld ones included."""
    query = select(issues.c.number).where(issues.c.repo_id == repo.id, issues.c.revision > revision)
    return list(db.scalars(query))


def numbers(db: Connection, repo: Repo) -> set[int]:
    return set(db.scalars(select(issues.c.number).filter_by(repo_id=repo.id, withheld=None)))


def outlines(db: Connection, repo: Repo, numbers: Collection[int]) -> dict[int, Issue]:
    """Reads a few issues, without their threads, their labels, or the links that were made in comments."""
    rows = _rows(db, _ISSUES, repo, list(numbers)).all()
    return {row[0]: Issue(**dict(zip(_ISSUE_COLUMNS, row, strict=True))) for row in rows}


def newest(db: Connection, repo: Repo, most: int) -> list[Issue]:
    """Reads the outlines of the issues with the highest numbers, in filing order."""
    query = select(issues.c.number).filter_by(repo_id=repo.id, withheld=None).order_by(issues.c.number.desc())
    return in_filing_order(outlines(db, repo, list(db.scalars(query.limit(most)))).values())


def count(db: Connection, repo: Repo) -> int:
    return db.scalar(select(func.count()).select_from(issues).filter_by(repo_id=repo.id, withheld=None)) or 0


def is_stored(db: Connection, repo: Repo, number: int) -> bool:
    return db.scalar(select(issues.c.id).filter_by(repo_id=repo.id, number=number)) is not None


def links_made_by_closing(db: Connection, repo: Repo) -> set[int]:
    """The issues with a duplicate link from the forge or a file, or from a maintainer before they were closed."""
    is_its = (feedback.c.repo_id == repo.id) & (feedback.c.number == issues.c.number) & (feedback.c.kind == "duplicate")
    is_early = exists().where(is_its, feedback.c.outcome != "rejected", feedback.c.given_at <= issues.c.closed_at)
    is_linked = issues.c.duplicate_of.is_not(None) | (issues.c.confirmed_original.is_not(None) & is_early)
    return set(db.scalars(select(issues.c.number).filter_by(repo_id=repo.id).where(is_linked)))


def filed_by_bots(db: Connection, repo: Repo) -> set[int]:
    return set(db.scalars(select(issues.c.number).filter_by(repo_id=repo.id, by_bot=True)))


def filed_by_bot(db: Connection, repo: Repo, number: int) -> bool:
    return bool(db.scalar(select(issues.c.by_bot).filter_by(repo_id=repo.id, number=number)))


def _rows(db: Connection, query: Select[*tuple[Any, ...]], repo: Repo, numbers: list[int] | None) -> Any:
    return db.execute(_narrowed(query, by_number=numbers is not None), {"repo": repo.id, "numbers": numbers})


@cache
def _narrowed(query: Select[*tuple[Any, ...]], *, by_number: bool) -> Select[*tuple[Any, ...]]:
    """Limits a query to one repository. It is cached, as building a statement takes longer than running it."""
    number = query.selected_columns.number
    query = query.where(number.table.c.repo_id == bindparam("repo"))
    return query.where(number.in_(bindparam("numbers", expanding=True))) if by_number else query


def _read(db: Connection, repo: Repo, numbers: list[int] | None) -> list[Issue]:
    threads, labels, attached = defaultdict(list), defaultdict(list), defaultdict(list)
    for number, body, *fields in _rows(db, _COMMENTS, repo, numbers):
        # A command is addressed to the bot, and is no part of the discussion.
        if (text := without_commands(body)) or not body:
            threads[number].append(Comment(text, *fields))
    for number, name in _rows(db, _CONFIRMED_LABELS, repo, numbers):
        labels[number].append(name)
    for row in _rows(db, _ATTACHMENTS, repo, numbers):
        attached[row.number].append(as_attachment(row))
    found = []
    for row in _rows(db, _ISSUES, repo, numbers):
        thread = _in_posting_order(threads[row.number])
        files = tuple(attached.get(row.number, ()))
        issue = Issue(**row._mapping, labels=tuple(sorted(labels[row.number])), comments=thread, attachments=files)
        original = original_of(issue, thread, repo.path)
        found.append(issue if original == issue.duplicate_of else replace(issue, duplicate_of=original))
    return found


def _in_posting_order(thread: list[Comment]) -> tuple[Comment, ...]:
    """Sorts a forge's comments by date. A file's order is kept."""
    if all(comment.id and comment.created_at for comment in thread):
        thread.sort(key=lambda comment: (comment.created_at, len(comment.id or ""), comment.id))
    return tuple(thread)
