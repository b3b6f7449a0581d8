"""The issues, pull requests, releases and files of one repository, held in memory as a forge would hold them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count

from bot.base.clock import Clock
from bot.issues.project_records import ChangeRecord, ReleaseRecord
from bot.issues.records import IssueRecord


@dataclass
class TrackerComment:
    id: int
    issue: int
    author: str
    body: str
    created_at: datetime
    updated_at: datetime
    role: str = "NONE"
    reactions: int = 0
    # The logins of those who gave a 👎.
    thumbs_down: list[str] = field(default_factory=list)
    # Why a maintainer hid it, such as "spam".
    hidden_as: str | None = None
    # By GitHub's names: "+1", "confused".
    bot_reactions: list[str] = field(default_factory=list)


@dataclass
class TrackerIssue:
    number: int
    title: str
    body: str
    author: str
    created_at: datetime
    updated_at: datetime
    labels: list[str] = field(default_factory=list)
    closed_at: datetime | None = None
    state_reason: str | None = None
    duplicate_of: int | None = None
    is_pull: bool = False
    confidential: bool = False
    locked: bool = False
    assignees: list[str] = field(default_factory=list)


class Tracker:
    def __init__(self, path: str, clock: Clock) -> None:
        self.path, self.private, self._clock = path, False, clock
        self.id = 4242
        self.former_paths: set[str] = set()
        self.issues: dict[int, TrackerIssue] = {}
        self.comments: dict[int, TrackerComment] = {}
        self.labels: set[str] = set()
        # Each gets its id when it is first shown, and keeps it through a renaming.
        self.label_ids: defaultdict[str, int] = defaultdict(count(1).__next__)
        self.archived_labels: set[str] = set()
        self.maintainers: set[str] = set()
        self.changes: dict[int, ChangeRecord] = {}
        # Oldest first. With `tags_only`, the forge shows them as plain tags.
        self.releases: list[ReleaseRecord] = []
        self.tags_only = False
        self.files: dict[str, str] = {}
        self._comment_ids = count(1000)

    def now(self) -> datetime:
        # Forges count in whole seconds.
        return self._clock.now().replace(microsecond=0)

    def rename(self, path: str) -> None:
        self.former_paths.add(self.path)
        self.path = path

    def load(self, records: Iterable[IssueRecord]) -> None:
        for record in records:
            issue = self.add_issue(record)
            for posted in record.comments or ():
                comment = self.add_comment(issue.number, posted.author or "ghost", posted.body)
                comment.created_at = comment.updated_at = posted.created_at or issue.created_at
                comment.role, comment.reactions = posted.author_association or comment.role, posted.reactions
                if comment.role in ("OWNER", "MEMBER", "COLLABORATOR"):
                    self.maintainers.add(comment.author)
            issue.updated_at = issue.closed_at or issue.created_at

    def add_issue(self, record: IssueRecord) -> TrackerIssue:
        filed = record.created_at or self.now()
        issue = TrackerIssue(record.number, record.title, record.body, record.author or "ghost", filed, filed)
        issue.labels = list(record.labels or ())
        if record.state == "closed":
            issue.closed_at, issue.state_reason = record.closed_at or filed, record.state_reason
            issue.duplicate_of = record.duplicate_of
        self.labels.update(issue.labels)
        self.issues[issue.number] = issue
        return issue

    def add_comment(self, number: int, author: str, body: str) -> TrackerComment:
        role = "MEMBER" if author in self.maintainers else "NONE"
        comment = TrackerComment(next(self._comment_ids), number, author, body, self.now(), self.now(), role)
        self.comments[comment.id] = comment
        self.issues[number].updated_at = self.now()
        return comment

    def thread(self, number: int) -> list[TrackerComment]:
        return [comment for comment in list(self.comments.values()) if comment.issue == number]

    def merged_between(self, base: str, head: str) -> list[ChangeRecord]:
        names = [release.name for release in self.releases]
        later = self.releases[names.index(base) + 1 : names.index(head) + 1]
        return [self.changes[number] for release in later for number in release.changes or ()]

    def folder(self, path: str) -> dict[str, bool]:
        """Give the path of each entry, and whether it is a folder."""
        prefix = f"{path}/" if path else ""
        inside = (name.removeprefix(prefix).partition("/") for name in self.files if name.startswith(prefix))
        return {prefix + name: bool(slash) for name, slash, _ in inside}

    def sha(self, path: str) -> str:
        held = [item for item in sorted(self.files.items()) if f"{item[0]}/".startswith(f"{path}/")]
        return hashlib.sha256(repr(held).encode()).hexdigest()[:40]
