"""What triage finds out about one issue. Every confidence is an estimated probability of being right."""

from classifier.answers.fixes import Fix, FixedIn, FixSource, Solution, Standing
from classifier.answers.labels import LabelSuggestion, Neighbour
from classifier.answers.matches import Evidence, Match, Verdict
from classifier.answers.triage import Triage

__all__ = [
    "Evidence",
    "Fix",
    "FixSource",
    "FixedIn",
    "LabelSuggestion",
    "Match",
    "Neighbour",
    "Solution",
    "Standing",
    "Triage",
    "Verdict",
]
