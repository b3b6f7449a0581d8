"""What several pages show."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Table, and_, func, select

from bot.store.actions import NEEDS_ATTENTION
from bot.store.listings.queues import is_in
from bot.store.repos import Repo
from bot.store.tables import actions, feedback, issue_labels, issues, labels, suggestions
from bot.store.threads import NUMBERS_PER_QUERY

_CONFIRMED = (issue_labels.c.state == "present") & ~issue_labels.c.by_bot


@dataclass(frozen=True, slots=True)
class Headline:
    """An issue without its text."""

    number: int
    title: str
    url: str | None
    state: str
    created_at: datetime | None


@dataclass(frozen=True)
class Waiting:
    issues: int
    actions: int


def is_its_issue(table: Table) -> ColumnElement[bool]:
    """Joins a table's rows to their issues, and so leaves out those of withheld ones."""
    return and_(issues.c.repo_id == table.c.repo_id, issues.c.number == table.c.number, issues.c.withheld.is_(None))


def waiting(db: Connection, repo: Repo) -> Waiting:
    in_inbox = select(func.count()).join_from(issues, suggestions, is_its_issue(suggestions))
    in_inbox = in_inbox.where(issues.c.repo_id == repo.id, is_in(db, repo, "unanswered"))
    stuck = select(func.count()).where(actions.c.repo_id == repo.id, NEEDS_ATTENTION)
    return Waiting(*db.execute(select(in_inbox.scalar_subquery(), stuck.scalar_subquery())).one())


def headlines(db: Connection, repo: Repo, numbers: Collection[int]) -> dict[int, Headline]:
    query = select(*issues.c["number", "title", "url", "state", "created_at"]).filter_by(repo_id=repo.id, withheld=None)
    if len(numbers) <= NUMBERS_PER_QUERY:
        query = query.where(issues.c.number.in_(numbers))
    return {row.number: Headline(*row) for row in db.execute(query) if row.number in numbers}


def newest_filing(db: Connection, repo: Repo) -> datetime | None:
    newest: datetime | None = db.scalar(select(func.max(issues.c.created_at)).where(issues.c.repo_id == repo.id))
    return newest


def filed_since(db: Connection, repo: Repo, since: datetime) -> list[int]:
    """Newest first."""
    query = select(issues.c.number).filter_by(repo_id=repo.id, withheld=None).where(issues.c.created_at >= since)
    return list(db.scalars(query.order_by(issues.c.created_at.desc(), issues.c.number.desc())))


def label_colors(db: Connection, repo: Repo) -> dict[str, str | None]:
    return {row.name: row.color for row in db.execute(select(labels).filter_by(repo_id=repo.id))}


def outcomes_by_label(db: Connection, repo: Repo) -> defaultdict[str, Counter[str]]:
    query = select(feedback.c.subject, feedback.c.outcome, func.count()).filter_by(repo_id=repo.id, kind="label")
    outcomes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, outcome, count in db.execute(query.group_by(feedback.c.subject, feedback.c.outcome)):
        outcomes[name][outcome] = count
    return outcomes


def label_filings(db: Connection, repo: Repo, names: Collection[str], since: datetime) -> list[tuple[str, datetime]]:
    """A label's name and a filing date, for each issue that carries one of these."""
    query = select(issue_labels.c.name, issues.c.created_at).join_from(issues, issue_labels, is_its_issue(issue_labels))
    query = query.where(issues.c.repo_id == repo.id, issues.c.created_at >= since, _CONFIRMED)
    return [(name, filed) for name, filed in db.execute(query.where(issue_labels.c.name.in_(names)))]
