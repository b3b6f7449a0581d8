"""One repository's best matches for a query, drawn only from issues that may still be shown."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from classifier.duplicates.chains import chain_from
from classifier.duplicates.features import Candidates, compare
from classifier.duplicates.index import Index, Query
from classifier.duplicates.judging import judge
from classifier.duplicates.mirrors import is_copy
from classifier.duplicates.weights import Linear
from classifier.issues import Issue

Fetch = Callable[[Collection[int]], Mapping[int, Issue]]

MOST_TWINS = 2
# A copy's title may differ in its punctuation.
SAME_TITLE = 0.5
# Threads are slow to fetch and to read, and that of a less likely match is of use to nobody.
THREADS_READ_FROM = 0.1


@dataclass(frozen=True, slots=True)
class Finding:
    """A problem that may be the query's. `closest` is its most similar report, which may be the root itself."""

    root: Issue
    closest: Issue
    confidence: float
    crash_in_comments: bool
    # Closed issues with the very same crash, which nobody linked to this one. The fix may sit there.
    twins: tuple[int, ...] = ()


class Search:
    """One query in one repository. `outline` is a cheaper `fetch`, which may leave out threads and labels."""

    def __init__(self, repo: str, index: Index, query: Query, fetch: Fetch, outline: Fetch) -> None:
        self.repo = repo
        self.query = query
        self.index = index
        self._fetch = fetch
        self._outline = outline

    def findings(self, ranker: Linear, mirrored: Issue | None = None) -> list[Finding]:
        """Best first. Copies of the issue `mirrored` are passed over."""
        candidates = compare(self.index, self.query)
        if candidates and mirrored:
            candidates = self._without_copies(candidates, mirrored)
        while candidates:
            judged = judge(candidates, ranker)
            closest = candidates.rows[judged.closest].tolist()
            chains = [chain_from(self.index, row, self.query) for row in closest]
            shown = self._visible((row for chain in chains for row in chain), self._outline)
            if hidden := [row for row in closest if row not in shown]:
                candidates = candidates.without(hidden)
                continue
            roots = [[shown[row] for row in chain if row in shown][-1] for chain in chains]
            in_comments = candidates.features["crash_in_comments"][judged.closest] > 0
            findings = [
                Finding(roots[place], shown[row], float(judged.confidence[place]), bool(in_comments[place]))
                for place, row in enumerate(closest)
            ]
            identical = judged.is_identical
            if identical[0]:
                twins = [f.root.number for f in compress(findings[1:], identical[1:]) if f.root.is_closed]
                findings[0] = replace(findings[0], twins=tuple(twins[:MOST_TWINS]))
            return self._with_threads(findings)
        return []

    def issues_at(self, rows: Iterable[int]) -> dict[int, Issue]:
        """Fetch the issues of these rows with their threads, leaving out those that may not be shown."""
        return self._visible(rows, self._fetch)

    def twins_of(self, finding: Finding) -> list[Issue]:
        return list(self.issues_at(self.index.rows[number] for number in finding.twins).values())

    def _without_copies(self, candidates: Candidates, issue: Issue) -> Candidates | None:
        """A copy that was marked as a duplicate stays, as it leads to a real original."""
        namesakes = (candidates.features["title_letters.cosine"] > SAME_TITLE) & (candidates.rows == candidates.roots)
        others = self._visible(candidates.rows[namesakes].tolist(), self._outline)
        copies = [row for row, other in others.items() if is_copy(issue, other)]
        return candidates.without(candidates.rows[np.isin(candidates.roots, copies)].tolist())

    def _with_threads(self, findings: list[Finding]) -> list[Finding]:
        likely = [finding for finding in findings if finding.confidence >= THREADS_READ_FROM]
        whole = self._fetch({issue.number for f in likely for issue in (f.root, f.closest)}) if likely else {}
        return [
            replace(finding, root=whole[finding.root.number], closest=whole[finding.closest.number])
            for finding in likely
            if finding.root.number in whole and finding.closest.number in whole
        ] + findings[len(likely) :]

    def _visible(self, rows: Iterable[int], fetch: Fetch) -> dict[int, Issue]:
        numbers = {row: int(self.index.table["number"][row]) for row in rows}
        found = fetch(list(numbers.values())) if numbers else {}
        return {row: found[number] for row, number in numbers.items() if number in found}
