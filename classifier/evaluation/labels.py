"""Counts suggested labels against those that the issues ended up with."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from classifier.issues import Issue
from classifier.labels.policy import why_excluded
from classifier.settings import LabelPolicy


@dataclass(frozen=True, slots=True)
class LabelTally:
    name: str
    # Among labelled issues: those that carry the label, those on which it was suggested, and those that are both.
    carried: int
    shown: int
    right: int
    # Suggestions on issues that nobody labelled, which are neither right nor wrong.
    unjudged: int


def judged_labels(issue: Issue, policy: LabelPolicy) -> set[str]:
    """The labels that suggestions are held against. With none, the issue is unknown."""
    return {name for name in issue.labels if not why_excluded(name, policy)}


def tally_labels(suggestions: Iterable[tuple[Issue, Collection[str]]], policy: LabelPolicy) -> list[LabelTally]:
    """Count each label's right and wrong suggestions, commonest label first."""
    carried, shown, right, unjudged = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
    for issue, suggested in suggestions:
        truth = judged_labels(issue, policy)
        carried.update(truth)
        right.update(truth.intersection(suggested))
        (shown if truth else unjudged).update(suggested)
    names = sorted(carried | shown | unjudged, key=lambda name: (-carried[name], name))
    return [LabelTally(name, carried[name], shown[name], right[name], unjudged[name]) for name in names]
