"""A known fix, and where the matched problem stands."""

from dataclasses import dataclass
from typing import Literal

from classifier.answers.matches import Match
from classifier.issues import Issue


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
    confirmed_by: Literal["reporter", "maintainer", "others"] | None = None
    fixed_in: tuple[FixedIn, ...] = ()


@dataclass(frozen=True, slots=True)
class Fix:
    """A solution offered to the new issue. `thread` is the matched issue, or another report of its problem."""

    match: Match
    thread: Issue
    solution: Solution
    confidence: float
    shown: bool


@dataclass(frozen=True, slots=True)
class Standing:
    """Where the best match's problem stands, seen from the new issue.

    `outdated`: it was fixed in a version newer than the reporter's. `regression`: it is back after its fix.
    """

    kind: Literal["open", "closed", "fixed", "outdated", "regression"]
    fixed_in: tuple[FixedIn, ...] = ()
    reporter_version: str | None = None
