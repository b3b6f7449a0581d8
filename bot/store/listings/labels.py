"""How labels are used on a repository's issues."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, select

from bot.store.listings.overview import is_its_issue
from bot.store.repos import Repo
from bot.store.tables import issue_labels, issues

_CONFIRMED = (issue_labels.c.state == "present") & ~issue_labels.c.by_bot


def filings(db: Connection, repo: Repo, names: Collection[str], since: datetime) -> list[tuple[str, datetime]]:
    """A label's name and a filing date, for each issue that carries one of these."""
    query = select(issue_labels.c.name, issues.c.created_at).join_from(issues, issue_labels, is_its_issue(issue_labels))
    query = query.where(issues.c.repo_id == repo.id, issues.c.created_at >= since, _CONFIRMED)
    return [(name, filed) for name, filed in db.execute(query.where(issue_labels.c.name.in_(names)))]
