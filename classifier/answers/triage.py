"""Everything that is found out about one issue or question."""

from dataclasses import dataclass

from classifier.answers.fixes import Fix, Standing
from classifier.answers.labels import LabelSuggestion
from classifier.answers.matches import Match
from classifier.traces import Reading


@dataclass(frozen=True, slots=True)
class Triage:
    """`duplicates` is best first. `standing` is that of the first one with a verdict."""

    reading: Reading
    labels: tuple[LabelSuggestion, ...]
    duplicates: tuple[Match, ...]
    fixes: tuple[Fix, ...]
    standing: Standing | None
