"""The reports and pins behind the crashes page."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from bot.store.repos import Repo
from bot.store.tables import issues, pins, repos
from bot.store.threads import NUMBERS_PER_QUERY


@dataclass(frozen=True, slots=True)
class Report:
    number: int
    created_at: datetime | None
    closed_at: datetime | None
    state: str
    marked_fix: str | None


@dataclass(frozen=True)
class Pin:
    repo: str
    fingerprint: str
    reply: str
    actor: str
    pinned_at: datetime


def reports(db: Connection, repo: Repo, numbers: Collection[int]) -> list[Report]:
    """Oldest first."""
    columns = issues.c["number", "created_at", "closed_at", "state", "marked_fix"]
    query = select(*columns).filter_by(repo_id=repo.id, withheld=None)
    if len(numbers) <= NUMBERS_PER_QUERY:
        query = query.where(issues.c.number.in_(list(numbers)))
    found = [Report(*row) for row in db.execute(query) if row.number in numbers]
    return sorted(found, key=lambda report: (report.created_at.timestamp() if report.created_at else 0, report.number))


def pins_in(db: Connection, sources: Sequence[Repo]) -> dict[str, Pin]:
    """By fingerprint, from the first of the repositories that has one."""
    names = [repo.name for repo in sources]
    query = select(repos.c.name, *pins.c["fingerprint", "reply", "actor", "pinned_at"]).join_from(pins, repos)
    found = [Pin(*row) for row in db.execute(query.where(repos.c.name.in_(names)))]
    return {pin.fingerprint: pin for pin in sorted(found, key=lambda pin: -names.index(pin.repo))}
