"""Matches that the reporter linked or filed. The issues are made up."""

from dataclasses import replace

import pytest

from bot.issues.conversion import as_issue
from tests.support import samples
from tests.support.trackers import Tracker, day, report, traceback

TITLE = "Damper jams while venting"
BODY = traceback("ValueError: damper is jammed on the upper flue", "fire", "vent")
ORIGINAL = report(1000, TITLE, BODY)
REPEAT = report(1001, "Smoke", duplicate_of=1000, state="closed", closed_at=day(1))


@pytest.mark.parametrize(
    ("remark", "author", "is_known", "has_verdict"),
    [
        ("", "newcomer", False, True),
        ("Like #10000, or &#1000;", "newcomer", False, True),
        ("See #1000.", "newcomer", True, True),
        ("See https://example.org/octo/kiln/issues/1000", "newcomer", True, True),
        ("As in issue 1000.", "newcomer", True, False),
        ("See #1001.", "newcomer", True, False),
        ("", REPEAT.author, True, False),
        # Filed twice.
        ("", ORIGINAL.author, False, True),
    ],
)
def test_a_known_match_keeps_its_verdict_only_if_the_page_links_it(remark, author, is_known, has_verdict):
    match = Tracker.sample(ORIGINAL, REPEAT).best(report(1005, TITLE, f"{remark}\n{BODY}", author=author))

    assert (match.issue.number, match.known_to_reporter, bool(match.verdict)) == (1000, is_known, has_verdict)


def test_a_reporter_knows_their_own_closed_issue():
    tracker = Tracker.sample(replace(ORIGINAL, state="closed", closed_at=day(1)))

    found = tracker.triage(report(1005, TITLE, BODY, author=ORIGINAL.author))

    assert found.duplicates[0].known_to_reporter
    assert (found.duplicates[0].verdict, found.standing) == (None, None)


def test_a_known_match_that_brings_a_fix_keeps_its_verdict():
    issue = as_issue(samples.SOLVED_CRASH)

    match = Tracker.sample().best(replace(issue, body=f"Like issue {samples.ITS_ORIGINAL}.\n{issue.body}"))

    assert (match.known_to_reporter, match.verdict) == (True, "duplicate")


@pytest.mark.parametrize(("remark", "is_known"), [("#1000", False), ("octo/kiln#1000", True)])
def test_a_bare_number_does_not_link_an_upstream_issue(remark, is_known):
    upstream = Tracker.sample(ORIGINAL)
    upstream.name = "github:octo/kiln"

    match = Tracker().triage(report(1005, "Venting fails", f"{remark}\n{BODY}"), upstream).duplicates[0]

    assert (match.issue.number, match.known_to_reporter) == (1000, is_known)
