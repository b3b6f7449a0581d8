"""A repository's pull requests: which of them close a problem, and which were reverted or backported."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from classifier.issues import Change
from classifier.matching.pointers import Links, Relation
from classifier.patterns import matches_any

MOST_REVERTS_FOLLOWED = 4
DOCUMENTATION = ("*.md", "*.rst", "*.mdx", "*.adoc", "doc/*", "docs/*", "*/docs/*")
_DOCS_TITLES = (
    "doc",
    "docs",
    "document",
    "documentation",
    "documenting",
    "readme",
    "faq",
    "typo",
    "clarify",
    "changelog",
)
_FIXING = re.compile(r"(?i)fix|\b(?:avoid|prevent|handle|resolve|correct|guard|don.?t|do not|no longer)|修复|解决|避免")


@dataclass(frozen=True, slots=True)
class Lineage:
    """`change` is the pull request itself or, where its revert was reverted, the one that brought it back."""

    change: Change
    # Its merged backports, and what it is a backport of.
    copies: frozenset[int] = frozenset()
    is_backport: bool = False
    is_reverted: bool = False


@dataclass(frozen=True, slots=True)
class Changes:
    """`fetch` gives pull requests as they are now, and leaves out those that are gone."""

    links: Links
    fetch: Callable[[Collection[int]], Mapping[int, Change]]

    def closing(self, numbers: Iterable[int]) -> Counter[int]:
        """How many of these issues each pull request closes."""
        return Counter(source for number in numbers for source in self._that(Relation.CLOSES, number))

    def lineages(self, numbers: Collection[int]) -> dict[int, Lineage]:
        """Abandoned and unknown pull requests are left out."""
        found = self.fetch(numbers).values() if numbers else ()
        return {change.number: self._lineage(change) for change in found if not change.is_abandoned}

    def _lineage(self, change: Change) -> Lineage:
        originals = [link.target for link in self.links.out_of(change.number) if link.relation == Relation.BACKPORTS]
        backports = (it for it in self._merged(Relation.BACKPORTS, change) if not self._merged(Relation.REVERTS, it))
        lineage = Lineage(change, frozenset([*originals, *(copy.number for copy in backports)]), bool(originals))
        for _ in range(MOST_REVERTS_FOLLOWED):
            if not (reverts := self._merged(Relation.REVERTS, lineage.change)):
                return lineage
            if not (restored := self._merged(Relation.REVERTS, reverts[-1])):
                break
            lineage = Lineage(restored[-1])
        return Lineage(lineage.change, is_reverted=True)

    def _merged(self, relation: Relation, change: Change) -> list[Change]:
        """The later, merged pull requests that revert or backport it."""
        later = [
            number for number in self._that(relation, change.number) if number > change.number and change.merged_at
        ]
        return [other for _, other in sorted(self.fetch(later).items()) if other.merged_at] if later else []

    def _that(self, relation: Relation, target: int) -> list[int]:
        return [link.source for link in self.links.into(target) if link.relation == relation]


def says_it_fixes(change: Change) -> bool:
    """By its title. One that does not may show an error only as an example, even if it closes some other issue."""
    return bool(_FIXING.search(change.title))


def changes_only_docs(change: Change) -> bool:
    """By its files or, where those are unknown, by its title."""
    if change.files:
        return all(matches_any(path, DOCUMENTATION) for path in change.files)
    return any(word.strip("[]():`,.") in _DOCS_TITLES for word in change.title.lower().split())
