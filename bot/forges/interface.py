"""What the bot needs from a forge. `repo` is always OWNER/NAME, and any call may raise a `ForgeError`."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, Protocol

from bot.forges.attachments import Attachments
from bot.forges.changes_and_docs import Project
from bot.forges.events import Event
from bot.forges.pages import Page
from bot.issues.records import CommentRecord, IssueRecord, LabelRecord

Role = Literal["read", "triage"]
APPROVING = ("+1", "thumbsup", "heart", "hooray", "tada", "rocket")
THUMBS_DOWN = ("-1", "thumbsdown")
DISAPPROVING = (*THUMBS_DOWN, "confused")


@dataclass(frozen=True)
class Access:
    """What the token may do on a repository. None is "the forge does not say"."""

    private: bool | None
    can_comment: bool | None = None
    can_label: bool | None = None
    # The forge's own id for it, and its OWNER/NAME today, which differs after a renaming or a transfer.
    forge_id: str | None = None
    path: str | None = None


@dataclass(frozen=True)
class Votes:
    up: int = 0
    down: int = 0
    # The logins of those who gave a 👎, in lower case.
    down_by: frozenset[str] = frozenset()

    @classmethod
    def of(cls, reactions: Mapping[str, int]) -> "Votes":
        """From the count of each reaction, by its name on any forge."""
        up, down = (sum(reactions.get(name, 0) for name in names) for names in (APPROVING, DISAPPROVING))
        return cls(up, down)

    @classmethod
    def given(cls, reactions: Sequence[tuple[str, str | None]]) -> "Votes":
        """From each reaction's name, and the login of whoever gave it."""
        down_by = frozenset(login.casefold() for name, login in reactions if login and name in THUMBS_DOWN)
        return replace(cls.of(Counter(name for name, _ in reactions)), down_by=down_by)


class Forge(Protocol):
    """Safe to share between threads. It never repeats a request that may have gone through."""

    @property
    def project(self) -> Project: ...

    @property
    def attachments(self) -> Attachments: ...

    def login(self) -> str: ...

    def access(self, repo: str) -> Access: ...

    def repositories(self, owner: str) -> list[Access]:
        """The owner's repositories that have a tracker in use, each with its path."""

    def roles(self, repos: Collection[str]) -> dict[str, Role]:
        """The role of the token's own account in those of the repositories that it is a member of."""

    def teams(self) -> list[str]:
        """The teams of the token's own account, as CODEOWNERS names them: ORGANISATION/TEAM."""

    def labels(self, repo: str) -> list[LabelRecord]:
        """The labels that can be added to an issue: not the archived ones."""

    def issue_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[IssueRecord]:
        """Issues changed since then, open and closed, the newest first, with no pull requests."""

    def comment_page(self, repo: str, since: datetime | None, cursor: str | None) -> Page[CommentRecord]:
        """Comments changed since then, each with the number of its issue."""

    def issue(self, repo: str, number: int) -> IssueRecord: ...

    def thread(self, repo: str, number: int) -> list[CommentRecord]:
        """The issue's comments, less those that are invalid or hidden as spam."""

    def originals(self, repo: str, duplicates: Collection[int]) -> dict[int, int]:
        """The issue that each was marked as a duplicate of, where the forge keeps that."""

    def votes(self, repo: str, number: int, comment_id: str) -> Votes:
        """The approving and disapproving reactions to a comment."""

    def is_member(self, repo: str, login: str) -> bool:
        """Whether the person belongs to the project. It comes from a cached list, so it must grant no rights."""

    def may_triage(self, repo: str, login: str) -> bool: ...

    def post_comment(self, repo: str, number: int, body: str) -> str:
        """Returns the comment's id."""

    def edit_comment(self, repo: str, number: int, comment_id: str, body: str) -> None: ...

    def delete_comment(self, repo: str, number: int, comment_id: str) -> None:
        """A comment that is not there is no error."""

    def close(self, repo: str, number: int, duplicate_of: int | None, *, declined: bool = False) -> None:
        """Closes an issue as completed or, where the forge has those reasons, as a duplicate or as not planned."""

    def reopen(self, repo: str, number: int) -> None: ...

    def assign(self, repo: str, number: int, logins: Sequence[str]) -> None:
        """Sets the assignees. A forge may leave out, with no error, one who cannot be assigned."""

    def react(self, repo: str, number: int, comment_id: str, succeeded: bool) -> None:
        """Reacts to a command with 👍 or 😕, where the forge allows it. Reacting again is no error."""

    def add_label(self, repo: str, number: int, name: str) -> None: ...

    def remove_label(self, repo: str, number: int, name: str) -> None:
        """A label that is not there is no error."""

    def add_webhook(self, repo: str, url: str, secret: str) -> None:
        """Has the forge send the events that the bot uses. That takes an administrator's rights."""


class Webhooks(Protocol):
    """A module of plain functions over the request's headers and raw bytes."""

    def is_authentic(self, headers: Mapping[str, str], body: bytes, secret: str) -> bool: ...

    def delivery_id(self, headers: Mapping[str, str]) -> str | None: ...

    def parse(self, headers: Mapping[str, str], body: bytes) -> Event | None:
        """None for an event that is of no interest. Raises ValueError for a malformed one."""
