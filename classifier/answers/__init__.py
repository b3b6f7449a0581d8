"""What triage finds out about one issue. Every confidence is an estimated probability of being right."""

from classifier.answers.changes import FixingChange
from classifier.answers.docs import Section
from classifier.answers.fixes import Fix, FixedIn, FixSource, Solution, Standing, StandingKind
from classifier.answers.labels import LabelSuggestion, Neighbour
from classifier.answers.matches import Evidence, Match, Verdict
from classifier.answers.triage import Triage

__all__ = [
    "Evidence",
    "Fix",
    "FixSource",
    "FixedIn",
    "FixingChange",
    "LabelSuggestion",
    "Match",
    "Neighbour",
    "Section",
    "Solution",
    "Standing",
    "StandingKind",
    "Triage",
    "Verdict",
]
