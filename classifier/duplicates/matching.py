"""One repository's best matches for a query, drawn only from issues that may still be shown."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from classifier.answers import Match
from classifier.duplicates.chains import chain_from, reports_of
from classifier.duplicates.doubts import ceilings
from classifier.duplicates.evidence import evidence_for
from classifier.duplicates.features import Comparison, compare
from classifier.duplicates.index import Index, Query
from classifier.duplicates.judging import confidences, grounds
from classifier.duplicates.mirrors import is_copy
from classifier.duplicates.ranking import rank
from classifier.duplicates.same_crash import lifted
from classifier.duplicates.weights import Linear, shipped_weights
from classifier.issues import Issue
from classifier.settings import FrameRules

Fetch = Callable[[Collection[int]], Mapping[int, Issue]]

MOST_OTHER_REPORTS = 4
SAME_TITLE = 0.99


@dataclass(frozen=True, slots=True)
class Finding:
    """A problem that may be the query's. `closest` is its most similar report, which may be the root itself."""

    root: Issue
    closest: Issue
    confidence: float
    crash_in_comments: bool


class Search:
    """One query in one repository. Each past issue is fetched at most once."""

    def __init__(self, repo: str, index: Index, query: Query, fetch: Fetch) -> None:
        self.repo = repo
        self.query = query
        self._index = index
        self._fetch = fetch
        self._fetched: dict[int, Issue | None] = {}

    def findings(self, ranker: Linear, mirrored: Issue | None = None) -> list[Finding]:
        """Best first. Copies of the issue `mirrored` are passed over."""
        comparison = compare(self._index, self.query)
        if comparison and mirrored:
            comparison = self._without_copies(comparison, mirrored)
        shipped = shipped_weights(semantic=self.query.meaning is not None)
        while comparison:
            ranking = rank(comparison, ranker)
            closest = comparison.rows[ranking.closest].tolist()
            chains = [chain_from(self._index, row, self.query) for row in closest]
            shown = self._visible(row for chain in chains for row in chain)
            if hidden := [row for row in closest if row not in shown]:
                comparison = comparison.without(hidden)
                continue
            features = grounds(comparison, ranking, shipped.ranker)
            crash = self.query.profile.reading.crash
            judged = lifted(confidences(features, shipped.judge), crash, comparison, features)
            capped = np.minimum(judged, ceilings(self.query.profile, features))
            roots = [[shown[row] for row in chain if row in shown][-1] for chain in chains]
            in_comments = features["comment_crash.cosine"] > 0
            return [
                Finding(roots[place], shown[closest[place]], float(capped[place]), bool(in_comments[place]))
                for place in np.lexsort((-judged, -capped))
            ]
        return []

    def explained(self, finding: Finding, rules: FrameRules) -> Match:
        """A match with its evidence and its problem's other reports: the closest one, then the newest."""
        root, closest = (self._index.rows[issue.number] for issue in (finding.root, finding.closest))
        reports = list(dict.fromkeys([root, closest, *sorted(reports_of(self._index, root, self.query), reverse=True)]))
        asked = reports[1 : 1 + MOST_OTHER_REPORTS]
        others = self._visible(asked)
        compared = [finding.root] if root == closest else [finding.root, finding.closest]
        return Match(
            self.repo,
            finding.root,
            finding.confidence,
            evidence=evidence_for(
                self._index, self.query.profile, compared, rules, in_comments=finding.crash_in_comments
            ),
            times_reported=len(reports) - len(asked) + len(others),
            other_reports=tuple(others.values()),
        )

    def _without_copies(self, comparison: Comparison, issue: Issue) -> Comparison | None:
        """A copy that was marked as a duplicate stays, as it leads to a real original."""
        namesakes = (comparison.features["title.cosine"] > SAME_TITLE) & (comparison.rows == comparison.roots)
        copies = [
            row for row, other in self._visible(comparison.rows[namesakes].tolist()).items() if is_copy(issue, other)
        ]
        return comparison.without(comparison.rows[np.isin(comparison.roots, copies)].tolist())

    def _visible(self, rows: Iterable[int]) -> dict[int, Issue]:
        numbers = {row: int(self._index.table["number"][row]) for row in rows}
        if wanted := [number for number in numbers.values() if number not in self._fetched]:
            found = self._fetch(wanted)
            self._fetched |= {number: found.get(number) for number in wanted}
        return {row: issue for row, number in numbers.items() if (issue := self._fetched[number])}
