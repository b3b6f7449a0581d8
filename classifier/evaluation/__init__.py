"""Holds a replay's answers against what the maintainers went on to do."""

from classifier.evaluation.labels import LabelTally, judged_labels, tally_labels
from classifier.evaluation.matches import JUDGEMENTS, Hindsight, Judgement

__all__ = ["JUDGEMENTS", "Hindsight", "Judgement", "LabelTally", "judged_labels", "tally_labels"]
