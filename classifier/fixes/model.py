"""A fix, where a problem stands, and what both are worked out from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from classifier.issues import Change, Issue

Confirmer = Literal["reporter", "maintainer", "others"]
StandingKind = Literal["open", "closed", "fixed", "fix_pending", "unreleased", "outdated", "regression"]


@dataclass(frozen=True, slots=True)
class FixedIn:
    kind: Literal["pull", "commit", "version"]
    # "412", "9f2c1ab" or "2.4"
    reference: str
    # Whose version it is, where that is not the project's own.
    package: str | None = None


@dataclass(frozen=True, slots=True)
class Standing:
    """Where a problem stands for one reporter.

    `fix_pending`: its pull request is open. `unreleased`: that is merged, and in no release that the reporter can use.
    `outdated`: it was fixed in a version newer than the reporter's. `regression`: their version holds the fix.
    """

    kind: StandingKind
    fixed_in: tuple[FixedIn, ...] = ()
    reporter_version: str | None = None
    # It was closed as something that will not be changed.
    is_declined: bool = False
    # When the fix could first be had in a release, and when it was merged.
    fixed_at: datetime | None = None
    merged_at: datetime | None = None

    @property
    def names_version(self) -> bool:
        return any(each.kind == "version" for each in self.fixed_in)


@dataclass(frozen=True, slots=True)
class Fix:
    """Something that may solve a problem. `source` is its name in `classifier.fixes.sources.SOURCES`."""

    source: str
    repo: str
    confidence: float
    # The thread or the pull request that it stands in.
    number: int | None = None
    # A comment's id, or a page's path. An imported comment has no id, and is known by its position alone.
    key: str | None = None
    position: int | None = None
    title: str = ""
    url: str | None = None
    author: str | None = None
    # What it says to do, as raw and untrusted Markdown. Empty where that may only be linked.
    text: str = ""
    by_maintainer: bool = False
    confirmed_by: Confirmer | None = None
    edited_at: datetime | None = None
    # Whether it is sure enough to be given, if the problem is the reporter's.
    is_sure: bool = False
    # It explains, where a fix would tell what to do.
    is_explanation: bool = False
    # It tells of a change or a version that fixed its own thread, and gives no other way out.
    is_announcement: bool = False
    standing: Standing | None = None
    change: Change | None = None
    # The published release that holds that pull request. Of several, the one that bears on the reporter's version.
    release: str | None = None

    @property
    def is_merged(self) -> bool:
        return bool(self.change and self.change.merged_at)


@dataclass(frozen=True, slots=True)
class Problem:
    """The reports that belong together. Only a few of their threads are read."""

    # The root's first.
    threads: Sequence[Issue]
    numbers: Sequence[int]
    # The root gathers many tasks, so no single change fixes it.
    is_tracking: bool = False
    # Other issues whose reporters were sent here.
    sent_here: Mapping[int, Issue] = field(default_factory=dict)

    @property
    def root(self) -> Issue:
        return self.threads[0]
