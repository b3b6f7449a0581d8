"""What an answer holds, and what it is given. Every confidence is an estimated probability of being right."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from classifier.fixes.model import Fix, Standing
from classifier.issues import Issue
from classifier.labels import LabelSuggestion
from classifier.matching.evidence import Evidence
from classifier.matching.pointers import Kind
from classifier.report import Report
from classifier.report.gaps import Ask
from classifier.text.vouching import harmless_title
from classifier.traces import Reading

Verdict = Literal["duplicate", "related"]
# A repository, and the number of an issue or a pull request in it.
Key = tuple[str, int]


class Silence(StrEnum):
    """Why an answer has nothing to say in public. Each completes "No comment, as ..."."""

    REJECTED = "a maintainer rejected what it found"
    DISPUTED = "the reporter said that what it found is not their problem"
    KNOWN_TO_REPORTER = "the reporter has linked or filed its match"
    LABELS_APPLIED = "it found only labels, which are applied and not suggested"
    LABELS_SWITCHED_OFF = "it found only labels that are switched off"
    LABELS_SETTING = "it found only labels, which get no comment of their own"
    TOO_SHORT = "it found only labels, and the issue is too short to go by"
    OBVIOUS_LABELS = "it found only labels, and they would tell the reporter nothing new"
    NOTHING_LIKELY = "no past issue is like it, and no label is sure enough"


@dataclass(frozen=True)
class Known:
    """What people have said or set. The defaults are those of a new issue in a repository where nobody has."""

    # The labels that exist, or None where the forge has not said.
    labels: Collection[str] | None = None
    label_mode: Callable[[str], str] = field(default=lambda _: "suggest", compare=False)
    # Gives the reply that maintainers pinned to the report's crash, or set for its error.
    pinned_reply: Callable[[Report], str | None] = field(default=lambda _: None, compare=False)
    # Those that the issue has, had, or was refused.
    decided_labels: Collection[str] = ()
    rejected_matches: Collection[Key] = ()
    rejected_fixes: Collection[Key] = ()
    # Who called the whole comment wrong.
    rejected_by: Literal["maintainer", "reporter"] | None = None
    # The original that a maintainer named.
    confirmed: Key | None = None
    # The bot asks once.
    may_ask: bool = True

    @property
    def rejected(self) -> set[Key]:
        return {*self.rejected_matches, *self.rejected_fixes}


@dataclass(frozen=True, slots=True)
class Match:
    """An earlier problem, by its root. Only one that the comment names has a verdict, and the rest of the fields."""

    repo: str
    issue: Issue
    confidence: float
    verdict: Verdict | None = None
    evidence: Evidence = field(default_factory=Evidence)
    # The report that holds the evidence, if not the root: its duplicate, or an issue whose reporter was sent to it.
    evidence_in: Issue | None = None
    was_sent_here: bool = False
    times_reported: int = 1
    # What became of it.
    standing: Standing | None = None
    # A maintainer named it as the original.
    is_confirmed: bool = False

    @property
    def key(self) -> Key:
        return self.repo, self.issue.number

    @property
    def title(self) -> str:
        """A stranger can write anything into a title, so a command or an address in one is not repeated."""
        return self.issue.title if self.issue.by_maintainer else harmless_title(self.issue.title)


@dataclass(frozen=True, slots=True)
class Listed:
    """Something that a maintainer may want to point the reporter to. A page has no number."""

    kind: Kind
    repo: str
    number: int | None
    confidence: float
    title: str = ""
    url: str | None = None
    same_crash: bool = False
    # How many reporters were sent to it, and the issue of the likest one.
    times_pointed: int = 0
    sent_from: int | None = None
    # For a page of the stored docs, the key of its section. Such a page may have no address.
    section: str | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    """The lists are best first, and include what is too weak to say."""

    reading: Reading
    # The version of the project that the reporter runs.
    version: str | None = None
    labels: tuple[LabelSuggestion, ...] = ()
    # Those that the issue had, or had lost, when it was answered.
    had_labels: tuple[str, ...] = ()
    matches: tuple[Match, ...] = ()
    # Pull requests, and what threads suggest. Where the comment gives one, that is the first.
    changes: tuple[Fix, ...] = ()
    fixes: tuple[Fix, ...] = ()
    shortlist: tuple[Listed, ...] = ()
    # The attachment that the error was read from.
    attachment: str | None = None
    is_from_image: bool = False
    # As much of that error's line as was read for sure.
    attached_error: str | None = None

    # What may be said in public, beside the matches that have a verdict.
    standing: Standing | None = None
    # The pull request that fixes it, and the error that both show if no earlier report leads there.
    change: Fix | None = None
    shared_error: str | None = None
    advice: Fix | None = None
    named_labels: tuple[str, ...] = ()
    asks: tuple[Ask, ...] = ()
    silence: Silence | None = None
    # What maintainers may well ask for. It is offered to them, and not said in public.
    unsure_asks: tuple[Ask, ...] = ()

    @property
    def shown_labels(self) -> list[str]:
        return [label.name for label in self.labels if label.shown]

    @property
    def named_matches(self) -> list[Match]:
        return [match for match in self.matches if match.verdict]

    @property
    def duplicate(self) -> Match | None:
        return next((match for match in self.matches if match.verdict == "duplicate"), None)

    @property
    def reply(self) -> Fix | None:
        """The advice, if it is the reply that maintainers pinned or set."""
        return self.advice if self.advice and self.advice.source == "pin" else None

    @property
    def section(self) -> Fix | None:
        """The advice, if it is a passage of the docs."""
        return self.advice if self.advice and self.advice.source == "docs" else None

    @property
    def fix(self) -> Fix | None:
        """The advice, if it stands in a thread or a pull request."""
        return self.advice if self.advice and self.advice.number is not None else None

    @property
    def says_more_than_labels(self) -> bool:
        return bool(self.named_matches or self.change or self.advice)
