"""Which issues wait for an answer, and the last answer that each one got."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, case, exists, insert, select, update

from bot.answer.storage import from_stored, to_stored
from bot.store.actions import IS_FROM_ANSWER, UNSENT
from bot.store.repos import Repo
from bot.store.tables import actions, issues, suggestions
from classifier.answer import Answer


@dataclass(frozen=True)
class Suggestion:
    repo_id: int
    number: int
    wanted_at: datetime | None
    delivery: str | None
    wanted_by: str | None
    backlog: bool
    answered_at: datetime | None
    text_digest: str | None
    answer: Answer | None
    silence: str | None
    reviewed_at: datetime | None
    undo: dict[str, Any] | None
    discarded: bool


def find(db: Connection, repo: Repo, number: int) -> Suggestion | None:
    row = db.execute(select(suggestions).filter_by(repo_id=repo.id, number=number)).first()
    return _suggestion(row) if row else None


def want(db: Connection, repo: Repo, number: int, now: datetime, **details: Any) -> None:
    """`details` may set `delivery`, `wanted_by` and `backlog`."""
    if not change(db, repo, number, wanted_at=now, **details):
        db.execute(
            insert(suggestions).values(
                {"repo_id": repo.id, "number": number, "wanted_at": now, "backlog": False} | details
            )
        )


def change(db: Connection, repo: Repo, number: int, **values: Any) -> bool:
    chosen = update(suggestions).filter_by(repo_id=repo.id, number=number)
    return bool(db.execute(chosen.values(_columns(values))).rowcount)


def next_waiting(db: Connection, repo: Repo, but: Collection[int] = ()) -> Suggestion | None:
    """New issues go before the backlog."""
    query = select(suggestions).where(suggestions.c.repo_id == repo.id, suggestions.c.wanted_at.is_not(None))
    query = query.where(suggestions.c.number.not_in(but)) if but else query
    row = db.execute(
        query.order_by(suggestions.c.backlog, suggestions.c.wanted_at, suggestions.c.number).limit(1)
    ).first()
    return _suggestion(row) if row else None


def repos_with_new_issues(db: Connection) -> list[int]:
    waiting = select(suggestions.c.repo_id).filter_by(backlog=False).where(suggestions.c.wanted_at.is_not(None))
    return list(db.scalars(waiting.distinct()))


def record(db: Connection, request: Suggestion, now: datetime, **values: Any) -> None:
    """Store the outcome of a request. An issue that was asked for again in the meantime keeps waiting."""
    is_served = suggestions.c.wanted_at == request.wanted_at
    cleared = {name: case((is_served, None), else_=suggestions.c[name]) for name in ("wanted_at", "wanted_by")}
    chosen = update(suggestions).filter_by(repo_id=request.repo_id, number=request.number)
    db.execute(chosen.values(answered_at=now, **cleared, **_columns(values)))


def want_again_where_unsent(db: Connection, repo: Repo, now: datetime, number: int | None = None) -> None:
    """Ask for a new answer on the issues, or the one, whose unsent comment or label may no longer hold."""
    is_unsent = (actions.c.status == "held") | (actions.c.status.in_(UNSENT) & IS_FROM_ANSWER)
    unsent = select(actions.c.number).filter_by(repo_id=repo.id).where(is_unsent)
    chosen = update(suggestions).filter_by(repo_id=repo.id, wanted_at=None).where(suggestions.c.number.in_(unsent))
    db.execute((chosen if number is None else chosen.filter_by(number=number)).values(wanted_at=now))


def want_backlog_again(db: Connection, repo: Repo, now: datetime) -> None:
    """Ask for a new answer on the open issues that were filed before the bot came. None of them is commented on."""
    is_open = suggestions.c.number.in_(select(issues.c.number).filter_by(repo_id=repo.id, state="open"))
    chosen = update(suggestions).filter_by(repo_id=repo.id, backlog=True, wanted_at=None, reviewed_at=None)
    db.execute(chosen.where(is_open).values(wanted_at=now))


def settled_digests(db: Connection, repo: Repo) -> dict[int, str]:
    """Of the open issues that may get a comment, and whose text the bot has answered as it is stored."""
    seen = (
        select(issues.c.number)
        .filter_by(repo_id=repo.id, state="open")
        .where(issues.c.revision <= repo.caught_up_revision)
    )
    query = select(*suggestions.c["number", "text_digest"]).filter_by(repo_id=repo.id, backlog=False, wanted_at=None)
    return {number: digest for number, digest in db.execute(query.where(suggestions.c.number.in_(seen))) if digest}


def replace_digest(db: Connection, repo: Repo, number: int, old: str, new: str) -> None:
    db.execute(update(suggestions).filter_by(repo_id=repo.id, number=number, text_digest=old).values(text_digest=new))


def purge_docs(db: Connection, repo: Repo, path: str, lost_words: Collection[str] | None = None) -> None:
    """Take a page's passage out of the answers: any, or one that holds a word which the page has lost."""
    advice = suggestions.c.answer["advice"]
    quotes_it = (advice["source"].as_string() == "docs") & (advice["key"].as_string() == path)
    for last in map(_suggestion, db.execute(select(suggestions).filter_by(repo_id=repo.id).where(quotes_it)).all()):
        assert last.answer and last.answer.section
        if lost_words is None or any(word in last.answer.section.text.casefold() for word in lost_words):
            change(db, repo, last.number, answer=replace(last.answer, advice=None), undo=None)


def with_comments(db: Connection, repo: Repo, most: int) -> dict[int, Answer]:
    """The answers of the newest issues for which a comment was planned, by number."""
    planned = select(actions.c.number).filter_by(repo_id=repo.id, kind="comment")
    query = (
        select(*suggestions.c["number", "answer"]).filter_by(repo_id=repo.id).where(suggestions.c.number.in_(planned))
    )
    rows = db.execute(query.order_by(suggestions.c.number.desc()).limit(most))
    return {number: from_stored(answer) for number, answer in rows if answer}


def never_asked(db: Connection, repo: Repo) -> list[tuple[int, datetime | None]]:
    """The open issues that no webhook announced, with the date of each."""
    asked = exists().where(suggestions.c.repo_id == repo.id, suggestions.c.number == issues.c.number)
    query = select(issues.c.number, issues.c.created_at).filter_by(repo_id=repo.id, state="open", withheld=None)
    return [(row.number, row.created_at) for row in db.execute(query.where(~asked))]


def numbers(db: Connection, repo: Repo) -> set[int]:
    return set(db.scalars(select(suggestions.c.number).filter_by(repo_id=repo.id)))


def _suggestion(row: Row[Any]) -> Suggestion:
    fields: dict[str, Any] = row._asdict() | {"answer": from_stored(row.answer) if row.answer else None}
    return Suggestion(**fields)


def _columns(values: dict[str, Any]) -> dict[str, Any]:
    return {name: to_stored(value) if isinstance(value, Answer) else value for name, value in values.items()}
