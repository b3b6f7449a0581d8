"""A replay knows only what was known when each issue was filed."""

from dataclasses import replace

import pytest

from bot.answer.public_json import answer_json
from classifier.answer import answer
from classifier.issues import Change, Release
from classifier.model import DEFAULTS
from classifier.replay import Past, as_each_was_filed, known_at
from tests.answer.damper import FIX, ORIGINAL, TITLE, TRACE
from tests.support.trackers import AS_SAME, REPO, SAMPLE, closed, day, report, said


def replay(first, *history):
    steps = as_each_was_filed(Past(REPO, *history), first)
    return [answer(issue, [tracker], replace(DEFAULTS, bars=AS_SAME)) for issue, tracker in steps]


def test_it_answers_the_same_when_the_future_is_taken_away():
    first, now = SAMPLE[40].number, SAMPLE[60].created_at
    changes = [
        Change(
            5000 + it.number, it.title, it.body, created_at=it.created_at, merged_at=it.closed_at, closes=(it.number,)
        )
        for it in SAMPLE[:80:4]
    ]
    past = [known_at(issue, now) for issue in SAMPLE if issue.created_at <= now]
    opened = [it for it in changes if it.created_at <= now]
    opened = [it if it.merged_at and it.merged_at <= now else replace(it, merged_at=None) for it in opened]

    whole, early = replay(first, SAMPLE[:80], changes), replay(first, past, opened)

    assert len(early) == 21
    assert any(it.changes for it in early)
    assert [answer_json(it, "said", None) for it in early] == [answer_json(it, "said", None) for it in whole[:21]]


def test_a_comment_a_pointer_and_a_duplicate_mark_are_known_only_from_their_dates():
    replies = said("maintainer", "You need to run `kiln reset --all`.", 2.5), said("maintainer", "See #1000.", 3.5)
    issues = [
        report(1000, "Hardware trouble"),
        closed(report(1001, TITLE, TRACE, duplicate_of=1000), *replies, on=4.5),
        *(report(number, TITLE, TRACE) for number in (1002, 1003, 1004, 1005)),
    ]

    trackers = (tracker for _, tracker in as_each_was_filed(Past(REPO, issues), 1002))
    known = [
        (
            len(it.fetch([1001])[1001].comments),
            len(it.model.issues.links.into(1000)),
            it.model.issues.problems.root(1001),
        )
        for it in trackers
    ]

    assert known == [(0, 0, 1001), (1, 0, 1001), (2, 1, 1001), (2, 2, 1000)]


@pytest.mark.parametrize(("filed", "kind"), [(1.5, "open"), (2.5, "fix_pending"), (4, "unreleased"), (6, "outdated")])
def test_a_pull_request_its_merging_and_its_release_are_known_only_from_their_dates(filed, kind):
    releases = [Release("v2.0.0", day(-1), (1,)), Release("v2.0.1", day(5), (FIX.number,))]
    first, new = report(990, "Other"), report(1009, TITLE, f"kiln==2.0.0\n{TRACE}", created_at=day(filed))

    assert replay(first.number, [first, ORIGINAL, new], [FIX], releases)[-1].standing.kind == kind


def test_an_issue_is_answered_without_its_own_thread_or_labels():
    later = closed(report(1001, "Smoke", labels=("bug",), duplicate_of=1000), said("user-1001", TRACE, 1), on=1)

    ((issue, _),) = as_each_was_filed(Past(REPO, [ORIGINAL, later]), 1001)

    assert issue == report(1001, "Smoke")


def test_an_unknown_first_issue_is_refused():
    with pytest.raises(ValueError, match="no issue 99999"):
        replay(99999, SAMPLE)
