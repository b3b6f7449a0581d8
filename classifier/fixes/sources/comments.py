"""Fixes that stand in a comment on a matched issue, or on another report of its problem."""

from collections.abc import Iterator, Sequence

from classifier.answers import Fix, FixSource, Match
from classifier.fixes.excerpt import excerpt_of
from classifier.fixes.solution import find_solution
from classifier.issues import Issue

MAX_MATCHES = 3
# No further thread is opened once those already read held this many comments.
# A match without a verdict is never quoted, so it gets less.
COMMENT_BUDGET = 12
WEAK_MATCH_BUDGET = 4
# A fix is quoted when the match and the solution are, together, at least this likely to be right.
SHOW_FROM = 0.4


def find(issue: Issue, matches: Sequence[Match]) -> Iterator[Fix]:
    comments_read = 0
    for match in matches[:MAX_MATCHES]:
        for thread in (match.issue, *match.other_reports):
            if comments_read >= (COMMENT_BUDGET if match.verdict else WEAK_MATCH_BUDGET):
                break
            if solution := find_solution(thread):
                confidence = match.confidence * solution.confidence
                yield Fix(
                    match.repo,
                    match.issue.number,
                    thread,
                    _source(thread, solution.comment, solution.excerpt),
                    confidence,
                    shown=bool(match.verdict and solution.shown and confidence >= SHOW_FROM),
                    confirmed_by=solution.confirmed_by,
                    fixed_in=solution.fixed_in,
                )
                # One long thread must not crowd out the short report that holds the fix.
                comments_read += min(len(thread.comments), COMMENT_BUDGET // 2)


def reread(source: FixSource, thread: Issue) -> FixSource | None:
    for position, comment in enumerate(thread.comments):
        if comment.id == source.id and (source.id or position == source.position):
            return _source(thread, position, excerpt_of(comment.body) or comment.body)
    return None


def _source(thread: Issue, position: int, text: str) -> FixSource:
    comment = thread.comments[position]
    return FixSource("comment", comment.id, comment.url or thread.url, text, comment.by_maintainer, position)
