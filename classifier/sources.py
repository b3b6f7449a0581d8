"""The repositories that are searched for one issue, and the merging of what each of them holds."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from classifier.duplicates.matching import Fetch, Finding, Search
from classifier.duplicates.mirrors import is_copy
from classifier.issues import Issue
from classifier.model import Model
from classifier.settings import Settings
from classifier.traces import Reading

Found = list[tuple[Search, Finding]]


@dataclass(frozen=True, slots=True)
class Source:
    """A repository to search. `fetch` gives past issues as they are now, leaving out deleted and confidential ones."""

    repo: str
    model: Model
    fetch: Fetch
    # A cheaper `fetch` that may leave out threads and labels. Unlikely matches are given as it has them.
    outline: Fetch | None = None

    def search(self, issue: Issue, reading: Reading, settings: Settings, *, foreign: bool) -> Search:
        """Prepare a search for an issue, which is `foreign` if it was filed in another repository."""
        index = self.model.index
        query = index.query(issue, reading, settings, foreign=foreign)
        return Search(self.repo, index, query, self.fetch, self.outline or self.fetch)


def merged(by_repository: Iterable[tuple[Search, list[Finding]]]) -> Found:
    """Merge several repositories' findings, best first."""
    found: Found = []
    for search, findings in by_repository:
        for finding in findings:
            _add(found, search, finding)
    return sorted(found, key=lambda entry: -entry[1].confidence)


def _add(found: Found, search: Search, finding: Finding) -> None:
    """Of an issue and its copy in a mirror, the one with the longer thread is kept, as the fix is likelier there."""
    for place, (other_search, other) in enumerate(found):
        if other_search is not search and is_copy(other.root, finding.root):
            longer = len(finding.root.comments) > len(other.root.comments)
            kept_search, kept = (search, finding) if longer else (other_search, other)
            found[place] = kept_search, replace(kept, confidence=max(finding.confidence, other.confidence))
            return
    found.append((search, finding))
