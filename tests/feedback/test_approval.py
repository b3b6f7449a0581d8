"""Nothing goes out that a maintainer did not approve, and their decisions stand."""

import pytest

from bot.base.errors import UserError
from bot.feedback import pinning, tuning
from bot.feedback.undo import undo, undoable
from bot.worker.schedules import start_up
from tests.dashboard.visitor import crash_of
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, NEW_CRASH, OPEN_CRASH, OPEN_ORIGINAL, SOLVED_CRASH

pytestmark = [on_github, on_sqlite]
APPROVE = {"mode": "approve", "labels": {"comment_alone": "always"}}
APPLY = {"mode": "approve", "labels": {"apply": ["area:*"]}}


def maintainer(bot):
    return bot.context.maintainer(bot.repo, "maintainer-1")


def held(bot, issue, kind="comment"):
    return [action for action in bot.actions(issue) if (action.kind, action.status) == (kind, "held")]


def approved(bot, issue):
    maintainer(bot).approve(held(bot, issue)[0].id)
    bot.work()
    return bot.said(issue)


DECISIONS = {
    "reject a label": lambda by, number: by.reject_label(number, "area:cache"),
    "reject the fix": lambda by, number: by.reject_fix(number, ITS_ORIGINAL),
    "accept": lambda by, number: by.accept_duplicate(number, ITS_ORIGINAL),
}


@pytest.mark.parametrize("is_discarded", [False, True])
@pytest.mark.parametrize("decide", DECISIONS.values(), ids=DECISIONS)
def test_no_other_decision_counts_as_approval(bot, decide, is_discarded):
    issue = bot.start(APPROVE).file(SOLVED_CRASH)
    if is_discarded:
        maintainer(bot).discard(held(bot, issue)[0].id)

    decide(maintainer(bot), issue.number)
    bot.work()

    assert bot.said(issue) is None
    assert len(held(bot, issue)) == (0 if is_discarded else 1)


def test_a_discarded_comment_comes_back_only_on_request_and_then_waits(bot):
    issue = bot.start(APPROVE).file(SOLVED_CRASH)
    maintainer(bot).discard(held(bot, issue)[0].id)
    bot.people.edit(issue, body=f"{issue.body} Any news?")
    bot.work()
    assert (held(bot, issue), "discarded" in bot.silence(issue)) == ([], True)

    maintainer(bot).retriage(issue.number)
    bot.work()

    assert bot.said(issue) is None
    assert ITS_FIX in approved(bot, issue)


def test_a_rejection_takes_text_out_of_an_approved_comment_at_once(bot):
    issue = bot.start(APPROVE).file(SOLVED_CRASH)
    before = approved(bot, issue)

    maintainer(bot).reject_fix(issue.number, ITS_ORIGINAL)
    bot.work()

    assert ITS_FIX not in bot.said(issue)
    assert set(bot.said(issue).splitlines()) < set(before.splitlines())


@pytest.mark.parametrize("is_discarded", [False, True])
def test_a_rejection_never_publishes_a_newer_answer(bot, is_discarded):
    issue = bot.start(APPROVE).file(SOLVED_CRASH)
    approved(bot, issue)
    bot.people.edit(issue, title=OPEN_CRASH.title, body=OPEN_CRASH.body)
    bot.work()
    assert f"#{OPEN_ORIGINAL}" in held(bot, issue)[0].content
    if is_discarded:
        maintainer(bot).discard(held(bot, issue)[0].id)

    maintainer(bot).reject_duplicate(issue.number, ITS_ORIGINAL)
    bot.work()

    assert "no longer applies" in bot.said(issue)
    assert len(held(bot, issue)) == (0 if is_discarded else 1)


def test_a_held_label_that_is_switched_off_is_not_set(bot):
    issue = bot.start(APPLY).file(SOLVED_CRASH)
    (label,) = held(bot, issue, "label")

    tuning.switch_label(maintainer(bot), "area:cache", "off")
    with pytest.raises(UserError, match=r"has changed|dealt with"):
        maintainer(bot).approve(label.id)
    bot.work()

    assert (held(bot, issue, "label"), issue.labels) == ([], [])


def test_a_held_comment_follows_the_labels_that_are_set_and_goes_when_the_issue_is_closed(bot):
    issue = bot.start(APPROVE).file(SOLVED_CRASH)
    assert "`area:cache`" in held(bot, issue)[0].content

    bot.people.label(issue, "area:cache")
    bot.work()
    (comment,) = held(bot, issue)
    assert "`area:cache`" not in comment.content

    bot.people.close(issue)
    bot.work()
    assert held(bot, issue) == []


def test_an_approved_label_is_training_data(bot):
    issue = bot.start(APPLY).file(SOLVED_CRASH)

    maintainer(bot).approve(held(bot, issue, "label")[0].id)
    bot.work()

    assert bot.stored(issue.number).labels == ("area:cache",)


def test_only_the_unsure_comments_can_be_held(bot):
    bot.start(APPROVE | {"hold": "unsure"})

    sure, unsure = bot.file(SOLVED_CRASH), bot.file(NEW_CRASH)

    assert ITS_FIX in bot.said(sure)
    assert (bot.said(unsure), len(held(bot, unsure))) == (None, 1)


def test_a_label_that_was_chosen_during_an_outage_survives_rejecting_the_rest(bot, forge):
    issue = bot.start().file(SOLVED_CRASH)
    forge.faults.fail(".*", 503, times=1000)
    maintainer(bot).accept_label(issue.number, " Area: Cache")
    bot.work(wait=False)

    maintainer(bot).call_wrong(issue.number)
    forge.faults.clear()
    bot.work()

    assert issue.labels == ["area:cache"]


def test_a_discarded_comment_does_not_come_back_with_put_back(bot, forge):
    issue = bot.start(APPROVE).file(SOLVED_CRASH)
    forge.faults.fail("POST .*/comments", 503, times=1000)
    maintainer(bot).approve((comment := held(bot, issue)[0]).id)
    bot.work(wait=False)
    with undoable(by := maintainer(bot), issue.number):
        by.set_reviewed(issue.number)
    maintainer(bot).discard(comment.id)
    forge.faults.clear()

    undo(maintainer(bot), issue.number)
    bot.work()

    assert (bot.said(issue), held(bot, issue)) == (None, [])


@pytest.mark.parametrize("slow_request", [r"GET .*/issues/\d+$", "POST .*/comments", "PATCH .*/comments"])
def test_a_comment_that_is_discarded_while_it_is_being_sent_does_not_stay(bot, forge, slow_request):
    is_edit, issue = slow_request.startswith("PATCH"), bot.start().people.open(SOLVED_CRASH)
    if is_edit:
        bot.work()
        bot.people.edit(issue, body=OPEN_CRASH.body)
    before = bot.said(issue)

    def discard():
        for action in bot.actions(issue):
            if (action.kind, action.status) == ("comment", "pending"):
                maintainer(bot).discard(action.id)

    forge.faults.answer_instead(slow_request, discard)
    bot.work()

    assert (bot.said(issue), "discarded" in bot.silence(issue)) == (before, True)
    assert forge.faults.count("POST .*/comments") == (0 if slow_request.startswith("GET") else 1)
    if not is_edit:
        forge.app.before_request_funcs[None].pop()
        maintainer(bot).retriage(issue.number)
        bot.work()
        assert ITS_FIX in bot.said(issue)


@pytest.mark.parametrize("is_approved", [False, True])
def test_an_answer_that_was_unpinned_is_not_posted(bot, forge, is_approved):
    change = pinning.pin(maintainer(bot.start(APPROVE)), crash := crash_of(SOLVED_CRASH), "Delete the cache folder.")
    issue = bot.file(SOLVED_CRASH)
    (comment,) = held(bot, issue)
    if is_approved:
        forge.faults.fail("POST .*/comments", 503)
        maintainer(bot).approve(comment.id)
        bot.work(wait=False)

    pinning.unpin(maintainer(bot), crash, change.after)
    bot.work()

    assert bot.said(issue) is None
    assert ITS_FIX in approved(bot, issue)


def test_what_waits_follows_the_config_after_a_restart(bot):
    issue = bot.start(APPLY).file(SOLVED_CRASH)

    start_up(bot.start(APPROVE).context)
    bot.work()

    assert held(bot, issue, "label") == []
