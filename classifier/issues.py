"""An issue and its thread, as the classifier sees them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

MAINTAINER_ROLES = frozenset({"OWNER", "MEMBER", "COLLABORATOR"})


@dataclass(frozen=True, slots=True)
class Comment:
    body: str
    author: str | None = None
    author_association: str | None = None
    created_at: datetime | None = None
    reactions: int = 0
    id: str | None = None
    url: str | None = None

    @property
    def by_maintainer(self) -> bool:
        return self.author_association in MAINTAINER_ROLES


@dataclass(frozen=True, slots=True)
class Issue:
    """Dates carry a time zone. An issue with no labels is unlabelled, which says nothing of what applies to it."""

    number: int
    title: str = ""
    body: str = ""
    author: str | None = None
    created_at: datetime | None = None
    labels: tuple[str, ...] = ()
    state: str = "open"
    state_reason: str | None = None
    closed_at: datetime | None = None
    duplicate_of: int | None = None
    comments: tuple[Comment, ...] = ()
    url: str | None = None
    # The id of the comment that a maintainer marked as the fix.
    marked_fix: str | None = None
    author_association: str | None = None

    @property
    def is_closed(self) -> bool:
        return self.state == "closed"


def in_filing_order(issues: Iterable[Issue]) -> list[Issue]:
    """Oldest first. An issue with no date stays right after the one that it follows."""
    dated = []
    filed = datetime.min.replace(tzinfo=UTC)
    for issue in issues:
        filed = issue.created_at or filed
        dated.append((filed, issue))
    return [issue for _, issue in sorted(dated, key=lambda pair: pair[0])]
