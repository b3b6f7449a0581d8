"""Everything that is found out about one issue or question."""

from dataclasses import dataclass

from classifier.answers.changes import FixingChange
from classifier.answers.docs import Section
from classifier.answers.fixes import Fix, Standing
from classifier.answers.labels import LabelSuggestion
from classifier.answers.matches import Match
from classifier.traces import Reading


@dataclass(frozen=True, slots=True)
class Triage:
    """`duplicates` is best first. `standing` is the likely change's, or that of the first match with a verdict."""

    reading: Reading
    labels: tuple[LabelSuggestion, ...]
    duplicates: tuple[Match, ...]
    fixes: tuple[Fix, ...]
    standing: Standing | None
    # These two are set by `classifier.changes.with_changes`. A likely change is the first.
    changes: tuple[FixingChange, ...] = ()
    # The version of the project that the reporter runs.
    version: str | None = None
    # Set by `classifier.docs.with_docs`.
    section: Section | None = None
