"""A known fix, and where the matched problem stands."""

from dataclasses import dataclass
from typing import Literal

from classifier.issues import Issue

Confirmer = Literal["reporter", "maintainer", "others"]
StandingKind = Literal["open", "closed", "fixed", "fix_pending", "unreleased", "outdated", "regression"]


@dataclass(frozen=True, slots=True)
class FixedIn:
    kind: Literal["pull", "commit", "version"]
    # "412", "9f2c1ab" or "2.4"
    reference: str


@dataclass(frozen=True, slots=True)
class Solution:
    """The comment that most likely solved a thread. `comment` is its position there, and `excerpt` is raw Markdown."""

    comment: int
    confidence: float
    shown: bool
    excerpt: str
    confirmed_by: Confirmer | None = None
    fixed_in: tuple[FixedIn, ...] = ()


@dataclass(frozen=True, slots=True)
class FixSource:
    """Where a fix was written down. `kind` names its module in `classifier.fixes.sources`."""

    kind: str
    id: str | None = None
    link: str | None = None
    # Raw, untrusted Markdown.
    text: str = ""
    by_maintainer: bool = False
    # A comment's place in its thread. An imported comment has no id, and is known by this alone.
    position: int | None = None


@dataclass(frozen=True, slots=True)
class Fix:
    """A fix for the problem of match number `match`, found through `thread`: that issue, or another report of it.

    For a pull request's workaround, `thread` is the pull request, which may have been found with no match.
    """

    repo: str
    match: int | None
    thread: Issue
    source: FixSource
    confidence: float
    shown: bool
    confirmed_by: Confirmer | None = None
    fixed_in: tuple[FixedIn, ...] = ()


@dataclass(frozen=True, slots=True)
class Standing:
    """Where the problem stands, seen from the new issue.

    `fix_pending`: its pull request is open. `unreleased`: that is merged, and in no release that the reporter can use.
    `outdated`: it was fixed in a version newer than the reporter's. `regression`: it is back after its fix.
    """

    kind: StandingKind
    fixed_in: tuple[FixedIn, ...] = ()
    reporter_version: str | None = None
