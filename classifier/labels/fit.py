"""Trains a label model on a repository's history."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from classifier.batches import Batches
from classifier.issues import Issue
from classifier.labels.cooccurrence import Labelling, exclusive_pairs, label_matrix, learn_workflow_labels
from classifier.labels.features import Vocabulary, features_of
from classifier.labels.maintainers import MaintainerFinder
from classifier.labels.model import LabelModel
from classifier.labels.obviousness import Obviousness
from classifier.labels.policy import why_excluded
from classifier.labels.probability import cues_of, vote
from classifier.labels.suggestion import Neighbour
from classifier.labels.thresholds import HeldOut
from classifier.settings import LabelPolicy
from classifier.text.terms import term_of

# Memory grows with the square of this. Older issues still vote as neighbours.
MOST_ISSUES = 8000
MOST_LABELS = 300
FEWEST_EXAMPLES = 2
HELD_OUT_SHARE = 2 / 3
MOST_HELD_OUT = 2000
IN_TURN = Batches()


def train_labels(
    issues: Sequence[Issue],
    neighbours: Callable[[Issue], Sequence[Neighbour]],
    policy: LabelPolicy,
    batches: Batches = IN_TURN,
) -> LabelModel:
    """Train on `issues`, in filing order. `neighbours` gives the labelled issues that resemble one and precede it."""
    # These load scikit-learn and SciPy's solvers, which would slow the start of every command.
    from classifier.labels.calibration import calibrate
    from classifier.labels.ridge import fit_ridge

    history, maintainers = [], MaintainerFinder()
    for issue in issues:
        history.append(Labelling(issue.labels, issue.is_closed, issue.created_at))
        maintainers.add(issue)
    examples = _count_labels(history)
    workflow = learn_workflow_labels(history, list(examples)[:MOST_LABELS])
    allowed = {name for name in examples if not why_excluded(name, policy, workflow)}
    # An issue that is only "stale" is as unknown as one with no label.
    labelled = [issue for issue in issues if allowed.intersection(issue.labels)][-MOST_ISSUES:]
    is_dated = any(issue.created_at for issue in labelled)
    if not is_dated:
        # An undated export may be sorted by label, and then its end is no fair sample.
        labelled.sort(key=lambda issue: term_of(str(issue.number)))
    learned = tuple(name for name, count in _count_labels(labelled).items() if count >= FEWEST_EXAMPLES)[:MOST_LABELS]
    columns = {name: column for column, name in enumerate(learned)}
    truth = label_matrix([issue.labels for issue in labelled], learned)
    features = batches.each("Learning labels", features_of, labelled)

    held_out = min(math.floor(len(labelled) * HELD_OUT_SHARE), MOST_HELD_OUT)
    vocabulary = Vocabulary.learn(features)
    vectors = vocabulary.matrix(features)
    linear_model, scores = fit_ridge(vocabulary, vectors, truth, held_out, in_time_order=is_dated)

    first_held_out = len(labelled) - held_out
    votes = batches.each("Testing labels", lambda issue: vote(neighbours(issue), columns), labelled[first_held_out:])
    rivals = np.array([name in allowed for name in learned], np.bool_)
    cues, outcomes = cues_of(scores, np.array(votes, np.float32).reshape(scores.shape), rivals), truth[first_held_out:]
    calibration = calibrate(cues, outcomes)
    numbers = np.array([issue.number for issue in labelled[first_held_out:]], np.int64)
    results = HeldOut(numbers, calibration.confidence(cues).astype(np.float16), outcomes)
    # A workflow label, such as "needs triage", rules out no subject.
    exclusive = exclusive_pairs(truth) & rivals & rivals[:, None]
    obviousness = Obviousness.learn(vocabulary, vectors, truth, maintainers.hashes())
    return LabelModel(examples, workflow, learned, rivals, exclusive, linear_model, calibration, results, obviousness)


def _count_labels(issues: Sequence[Issue | Labelling]) -> dict[str, int]:
    """Count the issues with each label, commonest first."""
    counts = Counter(name for issue in issues for name in set(issue.labels))
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
