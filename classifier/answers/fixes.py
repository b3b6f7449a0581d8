"""A known fix, and where the matched problem stands."""

from dataclasses import dataclass
from typing import Literal

from classifier.issues import Issue

Confirmer = Literal["reporter", "maintainer", "others"]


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
    """A fix for the problem of match number `match`, found through `thread`: that issue, or another report of it."""

    repo: str
    match: int
    thread: Issue
    source: FixSource
    confidence: float
    shown: bool
    confirmed_by: Confirmer | None = None
    fixed_in: tuple[FixedIn, ...] = ()


@dataclass(frozen=True, slots=True)
class Standing:
    """Where the best match's problem stands, seen from the new issue.

    `outdated`: it was fixed in a version newer than the reporter's. `regression`: it is back after its fix.
    """

    kind: Literal["open", "closed", "fixed", "outdated", "regression"]
    fixed_in: tuple[FixedIn, ...] = ()
    reporter_version: str | None = None
