"""Suggests a repository's own labels, each only where it has proved precise enough on the newest issues."""

from classifier.labels.fit import train_labels
from classifier.labels.insights import LabelInsight, insight_into, telling_words
from classifier.labels.model import LABELS_FORMAT, LabelModel
from classifier.labels.policy import is_workflow, kind_of
from classifier.labels.suggestion import LabelSuggestion, Neighbour
from classifier.labels.thresholds import LabelReport, is_sure

__all__ = [
    "LABELS_FORMAT",
    "LabelInsight",
    "LabelModel",
    "LabelReport",
    "LabelSuggestion",
    "Neighbour",
    "insight_into",
    "is_sure",
    "is_workflow",
    "kind_of",
    "telling_words",
    "train_labels",
]
