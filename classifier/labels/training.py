"""Trains a label model."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from classifier.answers import Neighbour
from classifier.issues import Issue
from classifier.labels.model import LabelModel, vote
from classifier.settings import LabelPolicy, Progress, no_progress


def train_labels(
    issues: Sequence[Issue],
    neighbours: Callable[[Issue], Sequence[Neighbour]],
    policy: LabelPolicy,
    progress: Progress = no_progress,
) -> LabelModel:
    counts = Counter(name for issue in issues for name in issue.labels)
    names = tuple(sorted(counts))
    held_out = [issue for issue in issues if issue.labels][-500:]
    shape = (len(held_out), len(names))
    confidence = np.array([vote(names, neighbours(issue)) for issue in held_out], np.float32).reshape(shape)
    truth = np.array([[name in issue.labels for name in names] for issue in held_out], bool).reshape(shape)
    progress("Learning labels", 1, 1)
    return LabelModel(names, np.array([counts[name] for name in names], np.int64), confidence, truth)
