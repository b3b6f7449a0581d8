"""What triage finds out about one issue. Every confidence is an estimated probability of being right."""

from dataclasses import dataclass
from typing import Literal

from classifier.issues import Issue

Verdict = Literal["duplicate", "related"]


@dataclass(frozen=True, slots=True)
class Evidence:
    """What the new issue and a match both contain. All of it is untrusted text."""

    same_crash: bool = False
    exception: str | None = None
    function: str | None = None
    file: str | None = None
    error_line: str | None = None
    words: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Match:
    """`issue` is the root of its duplicate chain; `other_reports` holds a few more of its chain or its crash."""

    repo: str
    issue: Issue
    confidence: float
    verdict: Verdict | None = None
    evidence: Evidence = Evidence()
    times_reported: int = 1
    other_reports: tuple[Issue, ...] = ()


@dataclass(frozen=True, slots=True)
class Neighbour:
    """An earlier issue that reads alike, with its vote on labels."""

    number: int
    similarity: float
    labels: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class LabelSuggestion:
    name: str
    confidence: float
    shown: bool
    # The nearest issues that carry the label.
    seen_on: tuple[int, ...] = ()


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
