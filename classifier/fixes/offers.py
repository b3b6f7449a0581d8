"""Offer a new issue the fixes found on its matches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from classifier.answers import Fix, Match
from classifier.fixes.solution import find_solution
from classifier.issues import Issue

MAX_MATCHES = 3
MAX_THREADS = 4
# No further thread is opened once this many comments were in those already read.
COMMENT_BUDGET = 16
# A fix is quoted when the match and the solution are, together, at least this likely to be right.
SHOW_FROM = 0.4


def known_fixes(issue: Issue, matches: Sequence[Match]) -> tuple[Fix, ...]:
    """Best first, weak ones included. At most one is shown."""
    fixes: list[Fix] = []
    comments_read = 0
    for match, thread in _threads(matches):
        if len(fixes) == MAX_THREADS or comments_read >= COMMENT_BUDGET:
            break
        if solution := find_solution(thread):
            fixes.append(Fix(match, thread, solution, match.confidence * solution.confidence, shown=False))
            comments_read += len(thread.comments)
    fixes.sort(key=lambda fix: -fix.confidence)
    quoted = next(filter(_deserves_quoting, fixes), None)
    return tuple(replace(fix, shown=True) if fix is quoted else fix for fix in fixes)


def _threads(matches: Sequence[Match]) -> Iterator[tuple[Match, Issue]]:
    for match in matches[:MAX_MATCHES]:
        for thread in (match.issue, *match.other_reports):
            yield match, thread


def _deserves_quoting(fix: Fix) -> bool:
    return fix.match.verdict is not None and fix.solution.shown and fix.confidence >= SHOW_FROM
