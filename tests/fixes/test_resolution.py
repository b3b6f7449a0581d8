"""One problem's fix, whether that settles an open issue, and what may have broken it again."""

from dataclasses import replace

import pytest

from classifier.fixes.resolution import is_settled_by, resolve
from classifier.fixes.suspects import suspects
from classifier.issues import Change
from tests.answer.damper import FIX, ORIGINAL, RELEASES, STILL_OPEN, TITLE, TRACE, again
from tests.support.trackers import Tracker, closed, day, read_report, report, said

# Filed before the fix, and left open.
WAITING = report(1002, TITLE, TRACE, created_at=day(1))
TASKS = "- [x] The upper flue\n- [ ] The lower flue\n- [ ] The rear flue"


def resolved(issue, *items, releases=RELEASES):
    """The issues among the items are one problem."""
    tracker = Tracker(items or (ORIGINAL, FIX), releases=releases)
    view = tracker.view
    return resolve(view.case(read_report(issue), view.problem(list(tracker.issues))))


def is_settled(issue, *items):
    return is_settled_by(resolved(issue, *items).standing, read_report(issue))


def test_a_problems_fix_has_its_release_and_its_date():
    found = resolved(again("2.1.0"))

    assert (found.change.change, found.change.release) == (FIX, "v2.0.1")
    assert (found.standing.kind, found.standing.fixed_at) == ("regression", day(5))


def reports_with_own_fixes(count):
    for number in range(1010, 1010 + count):
        yield closed(report(number, TITLE, TRACE), on=20)
        yield replace(FIX, number=number + 100, closes=(number,))


def test_a_problem_that_many_pull_requests_fixed_has_no_single_fix():
    found = resolved(again(), *reports_with_own_fixes(6))

    assert (found.change, len(found.several_changes)) == (None, 6)


def test_the_fix_of_most_reports_wins_over_a_fix_for_one():
    items = [*reports_with_own_fixes(2), *(closed(report(n, TITLE, TRACE), on=30) for n in (1020, 1021, 1022))]

    found = resolved(again(), *items[::-1][:3], *items[:4], replace(FIX, closes=(1020, 1021, 1022)))

    assert (found.change.number, found.several_changes) == (FIX.number, [])


def test_a_merged_pull_request_is_no_fix_for_a_problem_that_was_reopened():
    found = resolved(again(), replace(STILL_OPEN, state_reason="reopened"), FIX)

    assert (found.change, found.standing.kind) == (None, "open")


@pytest.mark.parametrize(
    "issue",
    [
        WAITING,
        again("2.0.0"),
        replace(WAITING, comments=(said("user-2", "This still happens.", 2),)),
        replace(WAITING, comments=(said(WAITING.author, "It works now, thanks!", 6),)),
    ],
    ids=["filed before the fix", "runs an older version", "complaint before the fix", "says that it works"],
)
def test_what_is_settled_by_a_fix(issue):
    assert is_settled(issue)


def after(*comments):
    """Each is its author, its text and its day. The fix was merged on day 3, and released on day 5."""
    return replace(WAITING, comments=tuple(said(*comment) for comment in comments))


CLAIM = "maintainer", "Fixed by #1001.", 3
UNSETTLED = {
    "tracking issue": replace(WAITING, title="Tracking issue: dampers that jam"),
    "meta issue": replace(WAITING, title="[meta] Dampers"),
    "checklist": replace(WAITING, body=f"{TRACE}\n{TASKS}"),
    "still happens": after(("user-2", "This still happens.", 6)),
    "still happens, in Chinese": after(("user-2", "升级以后还是不行", 6)),
    "retracted": after(CLAIM, ("maintainer", "Sorry, that was about another flue. Keeping this open.", 6)),
    "retracted before the release": after(CLAIM, ("maintainer", "Sorry, #1001 did not fix this one.", 4)),
    "partly fixed": after(("maintainer", "This was only partly fixed by #1001.", 6)),
    "success retracted": after((WAITING.author, "It works now!", 6), (WAITING.author, "Spoke too soon.", 7)),
    "reopened": replace(WAITING, state_reason="reopened"),
    "filed later, with no version": again("?"),
    "regression": again("2.1.0"),
}


@pytest.mark.parametrize("case", UNSETTLED)
def test_what_blocks_probably_fixed(case):
    assert not is_settled(UNSETTLED[case])


def test_a_forms_checkboxes_are_no_checklist():
    form = "- [x] I have searched\n- [x] I run the latest\n- [x] I agree"

    assert is_settled(replace(WAITING, body=f"{TRACE}\n{form}"))


def test_an_open_pull_request_settles_nothing():
    assert not is_settled(WAITING, STILL_OPEN, replace(FIX, merged_at=None, closed_at=None))


def test_the_changes_that_may_have_broken_it_again():
    guilty = Change(1002, "Speed up", created_at=day(6), merged_at=day(6), files=("src/kiln/vent.py",))
    changes = [FIX, guilty, replace(guilty, number=1003, files=("docs/vent.py",))]
    view = Tracker(changes, releases=RELEASES).view

    def since(broken, good=None):
        def merged_between(start, end):
            return {it.number: it.files for it in changes if start < it.merged_at <= end}

        found = suspects(view.changes, view.releases, merged_between, ["/venv/kiln/vent.py"], broken, good)
        return found.last_good, found.changes

    assert since("2.1.0") == since(None, good="2.0.1") == ("2.0.1", (guilty,))
    assert since("2.1.1.dev0") == ("2.1.0", ())
