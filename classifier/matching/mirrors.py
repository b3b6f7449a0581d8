"""A mirror holds copies of another repository's issues. A copy is the same issue, and not a second report."""

import re

import numpy as np

from classifier.issues import Issue
from classifier.text.lines import lines_of
from classifier.text.terms import runs, terms_of, tokens

LEAST_LIKENESS = 0.85

# "*Created by: octocat*", which an importer puts first, and links, which it may rewrite
_IMPORTED = re.compile(r"(?im)^\W{0,4}(?:created by|originally (?:created|reported|posted) by)\b.{0,100}$|https?://\S+")


def is_copy(one: Issue, other: Issue) -> bool:
    """Paths and line numbers count here, as they tell two people's pastes of one crash apart."""
    if tokens(one.title.lower()) != tokens(other.title.lower()):
        return False
    ours, theirs = (runs(terms_of(tokens(_IMPORTED.sub("", "\n".join(lines_of(i.body))))), 3) for i in (one, other))
    return len(np.intersect1d(ours, theirs)) >= LEAST_LIKENESS * len(np.union1d(ours, theirs))
