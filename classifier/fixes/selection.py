"""Gathers the fixes for a new issue's matches, and selects the one to quote."""

import re
from collections.abc import Sequence
from dataclasses import replace

from classifier.answers import Fix, Match
from classifier.fixes.sources import SOURCES
from classifier.issues import Issue

# A fenced block without its language, or a code span
CODE = re.compile(r"```\w*\s([^`]+)```|`([^`\n]+)`")


def known_fixes(issue: Issue, matches: Sequence[Match]) -> tuple[Fix, ...]:
    """Gather the fixes of every source, best first, weak ones included. At most one is shown."""
    return with_one_shown(issue, [fix for source in SOURCES.values() for fix in source.find(issue, matches)])


def with_one_shown(issue: Issue, fixes: Sequence[Fix]) -> tuple[Fix, ...]:
    """Sort the fixes, best first. Of those that are sure enough, the best that the reporter has not tried is shown."""
    fixes = sorted(fixes, key=lambda fix: -fix.confidence)
    quoted = next((fix for fix in fixes if fix.shown and not _was_tried(fix, issue)), None)
    return tuple(replace(fix, shown=fix is quoted) for fix in fixes)


def _was_tried(fix: Fix, issue: Issue) -> bool:
    """Whether the new issue already holds every command or line of code that the fix would give."""
    pieces = [" ".join((block or span).split()) for block, span in CODE.findall(fix.source.text)]
    text = " ".join(issue.body.split())
    return any(" " in piece for piece in pieces) and all(piece in text for piece in pieces)
