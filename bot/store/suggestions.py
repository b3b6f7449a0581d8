"""Which issues wait for an answer, and the last answer that each one got."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, case, exists, insert, select, update

from bot.store.repos import Repo
from bot.store.tables import issues, suggestions


@dataclass(frozen=True)
class Suggestion:
    repo_id: int
    number: int
    wanted_at: datetime | None
    answered_at: datetime | None
    text_digest: str | None
    answer: dict[str, Any] | None
    silence: str | None


def find(db: Connection, repo: Repo, number: int) -> Suggestion | None:
    row = db.execute(select(suggestions).filter_by(repo_id=repo.id, number=number)).first()
    return Suggestion(*row) if row else None


def want(db: Connection, repo: Repo, number: int, now: datetime) -> None:
    if not db.execute(update(suggestions).filter_by(repo_id=repo.id, number=number).values(wanted_at=now)).rowcount:
        db.execute(insert(suggestions).values(repo_id=repo.id, number=number, wanted_at=now))


def waiting(db: Connection, repo: Repo) -> list[Suggestion]:
    query = select(suggestions).where(suggestions.c.repo_id == repo.id, suggestions.c.wanted_at.is_not(None))
    return [Suggestion(*row) for row in db.execute(query.order_by(suggestions.c.number))]


def record(db: Connection, request: Suggestion, now: datetime, **values: Any) -> None:
    """An issue that was asked for again in the meantime keeps waiting."""
    still_wanted = case((suggestions.c.wanted_at == request.wanted_at, None), else_=suggestions.c.wanted_at)
    chosen = update(suggestions).filter_by(repo_id=request.repo_id, number=request.number)
    db.execute(chosen.values(wanted_at=still_wanted, answered_at=now, **values))


def never_asked(db: Connection, repo: Repo, filed_after: datetime) -> list[int]:
    """Open issues that no webhook announced."""
    asked = exists().where(suggestions.c.repo_id == repo.id, suggestions.c.number == issues.c.number)
    query = select(issues.c.number).filter_by(repo_id=repo.id, state="open", withheld=None)
    return list(db.scalars(query.where(issues.c.created_at > filed_after, ~asked)))
