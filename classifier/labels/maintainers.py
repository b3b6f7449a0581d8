"""Recognises a repository's maintainers, also where the forge does not give an author's role."""

from collections import Counter

import numpy as np

from classifier.issues import MAINTAINER_ROLES, Comment, Issue
from classifier.text.terms import Terms, term_of, terms_of

# Whoever has commented on this many of other people's issues knows the labels as a maintainer does.
FEWEST_ANSWERED = 10
# GitHub calls a member whose membership is private a contributor.
UNCERTAIN_ROLES = frozenset({None, "CONTRIBUTOR"})


class MaintainerFinder:
    """Collects the authors who have a maintainer's role, or who often answer other people's issues."""

    def __init__(self) -> None:
        self._with_role: set[str] = set()
        self._answered = Counter[str]()

    def add(self, issue: Issue) -> None:
        if issue.author and issue.author_association in MAINTAINER_ROLES:
            self._with_role.add(issue.author)
        self._with_role.update(comment.author for comment in issue.comments if comment.author and comment.by_maintainer)
        self._answered.update({c.author for c in issue.comments if c.author and c.author != issue.author})

    def hashes(self) -> Terms:
        regulars = {author for author, count in self._answered.items() if count >= FEWEST_ANSWERED}
        return np.unique(terms_of(self._with_role | regulars))


def is_by_maintainer(post: Issue | Comment, maintainers: Terms) -> bool:
    if post.author_association in UNCERTAIN_ROLES:
        return post.author is not None and term_of(post.author) in maintainers
    return post.author_association in MAINTAINER_ROLES
