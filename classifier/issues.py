"""What a tracker holds, as the classifier sees it: issues with their threads, pull requests, releases and docs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TypeVar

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
    updated_at: datetime | None = None

    @property
    def by_maintainer(self) -> bool:
        return self.author_association in MAINTAINER_ROLES


@dataclass(frozen=True, slots=True)
class Attachment:
    """The text of a file that the reporter attached. That of an image may have misread characters."""

    name: str
    text: str
    is_image: bool = False
    # Each word of an image that has a doubtful character, and the place of that in the word.
    doubts: tuple[tuple[str, int], ...] = ()
    # As the body or a reply has it. Empty for a file that was handed over directly.
    link: str = ""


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
    attachments: tuple[Attachment, ...] = ()

    @property
    def is_closed(self) -> bool:
        return self.state == "closed"

    @property
    def by_maintainer(self) -> bool:
        return self.author_association in MAINTAINER_ROLES

    def is_by_reporter(self, comment: Comment) -> bool:
        return self.author is not None and comment.author == self.author


@dataclass(frozen=True, slots=True)
class Change:
    """A pull request. One that is closed and not merged was abandoned."""

    number: int
    title: str = ""
    body: str = ""
    author: str | None = None
    created_at: datetime | None = None
    merged_at: datetime | None = None
    closed_at: datetime | None = None
    files: tuple[str, ...] = ()
    # The issues that it closes, by its closing words or by the forge's own link.
    closes: tuple[int, ...] = ()
    url: str | None = None
    author_association: str | None = None
    # Its description has changed since it was merged.
    is_rewritten: bool = False

    @property
    def is_abandoned(self) -> bool:
        return bool(self.closed_at and not self.merged_at)

    @property
    def is_vouched_for(self) -> bool:
        """Anyone can open a pull request. It counts once a maintainer has merged it, or if one wrote it."""
        return bool(self.merged_at and not self.is_rewritten) or self.author_association in MAINTAINER_ROLES

    def as_issue(self) -> Issue:
        ended = self.merged_at or self.closed_at
        return Issue(
            self.number,
            self.title,
            self.body,
            self.author,
            self.created_at or self.merged_at,
            state="closed" if ended else "open",
            state_reason="not_planned" if self.is_abandoned else None,
            closed_at=ended,
            url=self.url,
            author_association=self.author_association,
        )


@dataclass(frozen=True, slots=True)
class Release:
    """`changes` are the pull requests that it holds and no earlier, lower version does."""

    name: str
    published_at: datetime | None = None
    changes: tuple[int, ...] = ()
    is_prerelease: bool = False
    notes: str = ""
    url: str | None = None


@dataclass(frozen=True, slots=True)
class Page:
    """A file of the repository's documentation."""

    path: str
    text: str
    url: str | None = None


def as_filed(issue: Issue) -> Issue:
    """The issue before anyone replied to it."""
    filed = Issue(issue.number, issue.title, issue.body, issue.author, issue.created_at, url=issue.url)
    attachments = tuple(it for it in issue.attachments if it.link in issue.body)
    return replace(filed, author_association=issue.author_association, attachments=attachments)


Filed = TypeVar("Filed", Issue, Change)


def in_filing_order(items: Iterable[Filed]) -> list[Filed]:
    """Oldest first. One with no date stays right after the one that it follows."""
    dated = []
    filed = datetime.min.replace(tzinfo=UTC)
    for item in items:
        filed = item.created_at or filed
        dated.append((filed, item))
    return [item for _, item in sorted(dated, key=lambda pair: pair[0])]
