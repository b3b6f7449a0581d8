"""The reports behind the crashes page."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from bot.store.listings.overview import is_its_issue
from bot.store.repos import Repo
from bot.store.tables import crash_reports, issues

_WITH_A_CRASH = crash_reports.join(issues, is_its_issue(crash_reports) & crash_reports.c.fingerprint.is_not(None))


@dataclass(frozen=True, slots=True)
class Report:
    number: int
    created_at: datetime | None
    state: str
    marked_fix: str | None
    fingerprint: str | None

    @property
    def filing_order(self) -> tuple[float, int]:
        return self.created_at.timestamp() if self.created_at else 0, self.number


def reports(db: Connection, repo: Repo) -> list[Report]:
    """Returns the issues that show a crash, or that a duplicate mark starts or ends at, oldest first."""
    own = select(crash_reports).filter_by(repo_id=repo.id).subquery()
    is_listed = issues.c.number.in_(select(own.c.number).union(select(own.c.original)))
    query = select(*issues.c["number", "created_at", "state", "marked_fix"], crash_reports.c.fingerprint)
    query = query.select_from(issues.outerjoin(crash_reports, is_its_issue(crash_reports)))
    rows = db.execute(query.where(issues.c.repo_id == repo.id, issues.c.withheld.is_(None), is_listed))
    return sorted((Report(**row._mapping) for row in rows), key=lambda report: report.filing_order)


def search(db: Connection, repo: Repo, text: str) -> set[int]:
    """Returns the reports that hold every word and every quoted phrase, or whose number or fingerprint it is."""
    pieces = text.casefold().split('"')
    terms = [*" ".join(pieces[::2]).split(), *pieces[1::2]]
    query = select(*issues.c["number", "title", "body"], crash_reports.c.fingerprint).select_from(_WITH_A_CRASH)
    found = set()
    # The databases fold case only in ASCII, or by their locale.
    for row in db.execute(query.where(issues.c.repo_id == repo.id)):
        content, names = f"{row.title}\n{row.body}".casefold(), (f"#{row.number}", str(row.number), row.fingerprint)
        if all(term in names or term in content for term in terms):
            found.add(row.number)
    return found
