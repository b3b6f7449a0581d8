"""A pull request that may fix an issue."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from classifier.answers.fixes import Standing
from classifier.project import Change


@dataclass(frozen=True, slots=True)
class FixingChange:
    """`standing` is where the problem stands for the reporter, if this is its fix."""

    repo: str
    change: Change
    confidence: float
    state: Literal["open", "merged"]
    standing: Standing
    # The published release that holds it. Of several, the one that bears on the reporter's version.
    release: str | None = None
    released_at: datetime | None = None
    # The match that it was found through, and whether it is known to fix that one or only mentions it.
    match: int | None = None
    fixes_match: bool = False
    # The error that both it and the issue show, in the words. It is untrusted text.
    error: str | None = None
    # The reporter wrote it or linked it, or it closes their issue.
    known_to_reporter: bool = False
    # Likely enough to decide the standing. It is shown too, unless it is known to the reporter.
    is_likely: bool = False
    shown: bool = False
