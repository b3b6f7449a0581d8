"""Which issues and pull requests pass a search's filters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, select

from bot.store.repos import Repo
from bot.store.tables import changes, issue_labels, issues
from classifier.matching.pointers import Kind


@dataclass(frozen=True)
class Filters:
    """A result must pass them all. A merged pull request is closed. Only issues have labels, and pages no state."""

    state: Literal["open", "closed"] | None = None
    # It has each of these, in any case.
    labels: Sequence[str] = ()
    # It is of one of these. Empty is any.
    kinds: Sequence[Kind] = ()

    def passing(self, db: Connection, repo: Repo, kind: Kind) -> set[int] | None:
        """The numbers that pass, or None if all of that kind do."""
        if self.kinds and kind not in self.kinds:
            return set()
        if not (self.state or self.labels):
            return None
        if kind == "issue":
            return self._issues(db, repo)
        if kind == "page" or self.labels:
            return set()
        is_open = changes.c.merged_at.is_(None) & changes.c.closed_at.is_(None)
        query = select(changes.c.number).filter_by(repo_id=repo.id)
        return set(db.scalars(query.where(is_open if self.state == "open" else ~is_open)))

    def _issues(self, db: Connection, repo: Repo) -> set[int]:
        query = select(issues.c.number).filter_by(repo_id=repo.id)
        if self.state:
            query = query.filter_by(state=self.state)
        carried = select(issue_labels.c.name).filter_by(repo_id=repo.id, state="present")
        names = list(db.scalars(carried.distinct())) if self.labels else []
        for label in self.labels:
            is_it = issue_labels.c.name.in_([name for name in names if name.casefold() == label.strip().casefold()])
            query = query.where(issues.c.number.in_(carried.with_only_columns(issue_labels.c.number).where(is_it)))
        return set(db.scalars(query))


NO_FILTERS = Filters()
