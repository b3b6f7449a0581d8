"""What triage finds out about one issue. Every confidence is an estimated probability of being right."""

from classifier.answers.fixes import Fix, FixedIn, Solution, Standing
from classifier.answers.labels import LabelSuggestion, Neighbour
from classifier.answers.matches import Evidence, Match, Verdict

__all__ = ["Evidence", "Fix", "FixedIn", "LabelSuggestion", "Match", "Neighbour", "Solution", "Standing", "Verdict"]
