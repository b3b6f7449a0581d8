"""Offer a new issue the fixes found on its matches."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from classifier.answers import Fix, Match
from classifier.fixes.solution import find_solution
from classifier.issues import Issue

MAX_MATCHES = 3
# No further thread is opened once those already read held this many comments.
# A match without a verdict is never quoted, so it gets less.
COMMENT_BUDGET = 12
WEAK_MATCH_BUDGET = 4
# A fix is quoted when the match and the solution are, together, at least this likely to be right.
SHOW_FROM = 0.4
# A fenced block without its language, or a code span
CODE = re.compile(r"```\w*\s([^`]+)```|`([^`\n]+)`")


def known_fixes(issue: Issue, matches: Sequence[Match]) -> tuple[Fix, ...]:
    """Best first, weak ones included. At most one is shown."""
    fixes: list[Fix] = []
    comments_read = 0
    for match, thread in _threads(matches):
        if comments_read >= (COMMENT_BUDGET if match.verdict else WEAK_MATCH_BUDGET):
            continue
        if solution := find_solution(thread):
            fixes.append(Fix(match, thread, solution, match.confidence * solution.confidence, shown=False))
            # One long thread must not crowd out the short report that holds the fix.
            comments_read += min(len(thread.comments), COMMENT_BUDGET // 2)
    fixes.sort(key=lambda fix: -fix.confidence)
    quoted = next((fix for fix in fixes if _deserves_quoting(fix) and not _was_tried(fix, issue)), None)
    return tuple(replace(fix, shown=True) if fix is quoted else fix for fix in fixes)


def _threads(matches: Sequence[Match]) -> Iterator[tuple[Match, Issue]]:
    for match in matches[:MAX_MATCHES]:
        for thread in (match.issue, *match.other_reports):
            yield match, thread


def _deserves_quoting(fix: Fix) -> bool:
    return fix.match.verdict is not None and fix.solution.shown and fix.confidence >= SHOW_FROM


def _was_tried(fix: Fix, issue: Issue) -> bool:
    """The new issue already holds every command or line of code that the fix would give."""
    pieces = [" ".join((block or span).split()) for block, span in CODE.findall(fix.solution.excerpt)]
    text = " ".join(issue.body.split())
    return any(" " in piece for piece in pieces) and all(piece in text for piece in pieces)
