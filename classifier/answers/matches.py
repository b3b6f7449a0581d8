"""An earlier issue that may report the same problem, and why."""

from dataclasses import dataclass
from typing import Literal

from classifier.issues import Issue

Verdict = Literal["duplicate", "related"]


@dataclass(frozen=True, slots=True)
class Evidence:
    """What the new issue and one other report both contain, to the letter. All of it is untrusted text."""

    same_crash: bool = False
    exception: str | None = None
    function: str | None = None
    file: str | None = None
    error_line: str | None = None
    words: tuple[str, ...] = ()
    # The number of the report that holds all of it, where that is not the match itself.
    found_in: int | None = None
    # Across languages: a word of the new issue, and the word of the other report that it translates to.
    translations: tuple[tuple[str, str], ...] = ()

    @property
    def gives_a_reason(self) -> bool:
        """An exception's name alone is none."""
        return bool(self.function or self.error_line or self.words or self.translations)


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
    # The reporter linked it or filed it, so naming it tells them nothing unless it brings a fix.
    known_to_reporter: bool = False
