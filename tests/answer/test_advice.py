"""What the comment says became of a match, and which advice it gives. The issues are made up."""

from dataclasses import replace

import pytest

from tests.answer.damper import FIX, ORIGINAL, STILL_OPEN, TITLE, TRACE, again, kiln
from tests.support.trackers import AS_RELATED, AS_SAME, closed, day, report, said

ADVICE = "You need to set `FLUE_DIR`."
THREAD = said("maintainer", ADVICE), said(ORIGINAL.author, "That worked, thanks!")
SOLVED = closed(ORIGINAL, *THREAD)
REASON = "This is by design, because the upper flue must stay shut while the burner runs. We won't change it."
DECLINED = closed(ORIGINAL, said("maintainer", REASON), state_reason="not_planned")


@pytest.mark.parametrize(
    ("items", "as_same", "as_related"),
    [
        ([STILL_OPEN], "still open, so it is the one to follow", "(open)"),
        ([ORIGINAL], "(closed)", "(closed)"),
        ([ORIGINAL, FIX], "fixed in `2.0.1`", "(fixed in `2.0.1`)"),
        ([closed(ORIGINAL, said("maintainer", "Fixed in 2.0.1."))], "fixed in `2.0.1`", "(fixed in `2.0.1`)"),
        ([STILL_OPEN, replace(FIX, merged_at=None, closed_at=None)], "under way", "(open, with a fix proposed)"),
        ([DECLINED], "closed as not planned", "(closed as not planned)"),
        ([replace(ORIGINAL, labels=("wontfix",))], "closed as not planned", "(closed as not planned)"),
    ],
    ids=["open", "closed", "fixed", "fixed, says its thread", "pending", "declined", "labelled wontfix"],
)
def test_the_comment_says_what_became_of_the_match(items, as_same, as_related):
    tracker = kiln(*items)

    assert as_same in tracker.comment(again(), AS_SAME)
    assert as_related in tracker.comment(again(), AS_RELATED)


def test_an_issue_that_went_stale_was_not_declined():
    stale = closed(ORIGINAL, said("maintainer", "Closing as stale."), state_reason="not_planned")

    assert "not planned" not in kiln(stale).comment(again(), AS_SAME)


def test_the_reason_for_declining_is_quoted_only_for_the_same_problem():
    assert f"> {REASON}" in kiln(DECLINED).comment(again(), AS_SAME)
    assert REASON not in kiln(DECLINED).comment(again(), AS_RELATED)


def test_a_strangers_opinion_is_no_reason_for_declining():
    assert REASON not in kiln(closed(ORIGINAL, said("passer-by", REASON))).comment(again(), AS_SAME)


def test_what_a_maintainer_told_an_earlier_reporter_is_quoted():
    told = "This is a known limitation, because the flue sensor cannot be read while firing. See #1000."
    sent = closed(report(1002, TITLE, TRACE), said("maintainer", told, 2.5), on=3)
    tracker = kiln(report(1000, "Read sensors while firing", "It would be good to have."), sent)

    answer = tracker.answer(again(), bars=AS_SAME)

    assert (answer.fix.number, answer.fix.text, answer.fix.is_explanation) == (1002, told, True)


@pytest.mark.parametrize(
    ("original", "advice"), [(SOLVED, ADVICE), (closed(ORIGINAL, said("user-2", "Same here.")), None)]
)
def test_a_fix_is_given_only_when_it_is_likely(original, advice):
    answer = kiln(original).answer(again(), bars=AS_SAME)

    assert (answer.fix and answer.fix.text, [fix.position for fix in answer.fixes]) == (advice, [0])


def test_that_a_report_was_fixed_is_told_only_of_the_same_problem_once_that_is_closed():
    told = "This is fixed on the main branch, where the flue is opened before venting. You can install it from `main`."
    thread = said("maintainer", told), said("user-1002", "That worked, thanks!")
    repeat = closed(report(1002, TITLE, TRACE), *thread, on=3, duplicate_of=1000)

    assert told in kiln(ORIGINAL, repeat).comment(again(), AS_SAME)
    assert told not in kiln(ORIGINAL, repeat).comment(again(), AS_RELATED)
    assert told not in kiln(STILL_OPEN, repeat).comment(again(), AS_SAME)
    assert told not in kiln(closed(ORIGINAL, on=30), repeat).comment(again(created_at=day(40)), AS_SAME)


def test_a_related_issues_fix_is_given_only_when_the_match_is_close():
    loose = report(1009, "Damper paint peels", "The paint on the damper peels off.")

    assert kiln(SOLVED).answer(again(), bars=AS_RELATED).fix.text == ADVICE
    assert kiln(SOLVED).answer(loose, bars=AS_RELATED).fix is None


def test_of_two_reports_the_solved_one_is_the_original():
    unsolved = report(1002, TITLE, TRACE, comments=(said("user-2", "Same here.", 3),))

    answer = kiln(SOLVED, unsolved).answer(again(), bars=AS_SAME)

    assert (answer.duplicate.issue.number, answer.fix.text, answer.fixes[0].number) == (1000, ADVICE, 1000)


def test_a_fix_on_another_report_is_found_behind_a_long_thread():
    root = closed(report(999, TITLE, TRACE), *[said("user-2", "Same here.")] * 50)

    answer = kiln(root, replace(SOLVED, duplicate_of=999)).answer(again(), bars=AS_SAME)

    assert (answer.duplicate.issue.number, answer.fix.number) == (999, 1000)


def test_a_root_about_something_else_is_named_with_the_report_that_leads_there():
    repeat = closed(report(1002, TITLE, TRACE, duplicate_of=1000), on=3)

    comment = kiln(report(1000, "Rework the controller"), repeat).comment(again(), AS_SAME)

    assert "This issue and #1002, another report of it, both show `ValueError` in `vent`" in comment


def test_a_match_without_comments_offers_nothing():
    assert kiln(ORIGINAL).answer(again(), bars=AS_SAME).fixes == ()


@pytest.mark.parametrize(("text", "is_given"), [("I ran kiln  reset --all, in vain.", False), ("I ran kiln.", True)])
def test_a_reporter_is_not_told_what_they_have_tried(text, is_given):
    solved = closed(ORIGINAL, said("maintainer", "Please run:\n```sh\nkiln reset --all\n```"), THREAD[1])

    assert bool(kiln(solved).answer(again(text=text), bars=AS_SAME).fix) == is_given


@pytest.mark.parametrize(("version", "is_quoted"), [("2.5", False), ("?", True)])
def test_whoever_runs_the_fixed_version_is_not_told_to_upgrade(version, is_quoted):
    solved = closed(ORIGINAL, said("maintainer", "Please upgrade to 2.4."), THREAD[1])

    assert ("upgrade to 2.4" in kiln(solved).comment(again(version), AS_SAME)) == is_quoted
