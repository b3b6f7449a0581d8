"""Known fixes: the comment that solved a thread, and where a matched problem stands."""

import re
from collections.abc import Sequence

from classifier.answers import Fix, Match, Solution, Standing
from classifier.issues import Issue

# "Fixed by #12", "you can upgrade", "升级后解决"
ADVICE = re.compile(r"(?i)\b(?:fixed|solved|workaround|upgrade|you can|you need)\b|解决|修复|升级")
EXCERPT_LENGTH = 1200


def find_solution(thread: Issue) -> Solution | None:
    """The first comment with the most words of advice. Too rough a guess to be shown."""
    if not thread.comments:
        return None
    cues = [len(ADVICE.findall(comment.body)) for comment in thread.comments]
    best = cues.index(max(cues))
    return Solution(best, 0.5 if cues[best] else 0.2, False, thread.comments[best].body[:EXCERPT_LENGTH])


def known_fixes(issue: Issue, matches: Sequence[Match]) -> tuple[Fix, ...]:
    fixes = [
        Fix(match, match.issue, solution, match.confidence * solution.confidence, solution.shown)
        for match in matches[:3]
        if (solution := find_solution(match.issue))
    ]
    return tuple(sorted(fixes, key=lambda fix: -fix.confidence))


def standing(issue: Issue, match: Match) -> Standing:
    return Standing("closed" if match.issue.is_closed else "open")
