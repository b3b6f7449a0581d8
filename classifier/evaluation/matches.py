"""What a tracker's whole history says of a match. Most often it says nothing: few duplicates are ever marked."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

from scipy.cluster.hierarchy import DisjointSet

from classifier.issues import Issue

# confirmed: marked as reports of one problem. mentioned: not marked, but a comment on one names the other.
# contradicted: marked as a duplicate of something else.
Judgement = Literal["confirmed", "mentioned", "contradicted", "unknown"]
JUDGEMENTS: tuple[Judgement, ...] = ("confirmed", "mentioned", "contradicted", "unknown")


class Hindsight:
    def __init__(self, issues: Sequence[Issue]) -> None:
        """`issues` are in filing order."""
        self._issues = {issue.number: issue for issue in issues}
        self._problems = DisjointSet(self._issues)
        for issue in issues:
            if issue.duplicate_of is not None:
                # Two duplicates of an issue that is not stored are still one problem.
                self._problems.add(issue.duplicate_of)
                self._problems.merge(issue.number, issue.duplicate_of)
        self._first_reports = {self._problems[issue.number]: issue.number for issue in reversed(issues)}

    def is_repeat(self, number: int) -> bool:
        """Whether the duplicate links join this issue to an earlier one, so that there was something to find."""
        return self._first_reports[self._problems[number]] != number

    def judge(self, number: int, matches: Collection[int]) -> Judgement:
        """The best that can be said of any of the matches."""
        if any(self._problems.connected(number, match) for match in matches):
            return "confirmed"
        if self.is_repeat(number):
            return "contradicted"
        if any(self._names(number, match) or self._names(match, number) for match in matches):
            return "mentioned"
        return "unknown"

    def _names(self, number: int, other: int) -> bool:
        issue = self._issues[number]
        # "see #12", "见#12" and this tracker's own address of it; not "octo/other#12", nor a stack's "#12 0x7f3a in"
        address = self._issues[other].url
        by_address = f"|{re.escape(address)}" if address else ""
        reference = re.compile(rf"(?:(?<![\w/&])#{other}(?! +0x){by_address})(?!\w)", re.ASCII)
        return any(reference.search(comment.body) for comment in issue.comments)
