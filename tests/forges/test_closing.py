"""`/dejabug close`, on every forge."""

import pytest

from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import CHINESE_CRASH, NEW_CRASH, OPEN_CRASH, OPEN_ORIGINAL, SCREENSHOT

pytestmark = on_sqlite


@pytest.mark.parametrize("command", ["/dejabug close", f"/dejabug close as duplicate of #{OPEN_ORIGINAL}"])
def test_a_duplicate_is_closed_with_the_forges_own_reason_where_it_has_one(bot, forge, command):
    issue = bot.start().file(OPEN_CRASH)
    bot.people.comment(issue, "user-999", command)
    bot.work()
    assert not issue.closed_at

    bot.people.comment(issue, MAINTAINER, command)
    bot.work()

    assert issue.closed_at
    assert bot.stored(issue.number).duplicate_of == OPEN_ORIGINAL
    assert f"Closing this as a duplicate of [#{OPEN_ORIGINAL}]" in bot.own_comments(issue)[1].body
    assert not any("Closing" in comment.body for comment in bot.stored(issue.number).comments)
    assert (issue.duplicate_of == OPEN_ORIGINAL) == (forge.kind in ("github", "gitlab"))


@pytest.mark.parametrize(("record", "command"), [(NEW_CRASH, "/dejabug close"), (OPEN_CRASH, "/dejabug close fixed")])
def test_any_other_issue_is_closed_as_fixed(bot, record, command):
    issue = bot.start().file(record)
    bot.people.comment(issue, MAINTAINER, command)
    bot.work()

    assert bot.stored(issue.number).is_closed
    assert issue.duplicate_of is None


def close(bot, issue, **options):
    bot.people.comment(issue, MAINTAINER, "/dejabug close")
    bot.work(**options)


def texts(bot, issue):
    return [comment.body for comment in bot.own_comments(issue)]


@on_github
def test_the_closing_comment_is_in_the_reporters_language_and_replaces_one_that_awaits_approval(bot):
    issue = bot.start({"mode": "approve"}).file(CHINESE_CRASH)

    close(bot, issue)

    assert ["现予关闭" in text for text in texts(bot, issue)] == [True]
    assert issue.closed_at
    assert "held" not in {action.status for action in bot.actions(issue)}


def test_a_question_that_stands_goes_with_the_close(bot, forge):
    forge.tracker.labels.add("needs-info")
    issue = bot.start({"ask_label": "needs-info"}).file(SCREENSHOT)
    assert ("Could you add" in bot.said(issue), issue.labels) == (True, ["needs-info"])

    close(bot, issue)

    assert ("Closing this as fixed" in bot.said(issue), issue.labels) == (True, [])


@on_github
@pytest.mark.parametrize("is_stored", [False, True])
def test_the_close_waits_for_its_comment_which_is_posted_once(bot, forge, is_stored):
    forge.faults.fail("POST .*/comments", 503, times=1000)
    issue = bot.start().people.open(OPEN_CRASH)
    bot.work(wait=False)
    forge.faults.clear()
    forge.faults.fail("POST .*/comments", 503, after_storing=is_stored)

    close(bot, issue, wait=False)
    bot.work(wait=False)
    assert not issue.closed_at
    bot.work()

    assert issue.closed_at
    assert ["Closing this" in text for text in texts(bot, issue)] == [True]


@on_github
@pytest.mark.parametrize("refused", ["POST .*/comments", r"PATCH .*/issues/\d+$"])
def test_discarding_either_half_of_a_close_that_was_refused_calls_all_of_it_off(bot, forge, refused):
    issue = bot.start().file(OPEN_CRASH)
    before = texts(bot, issue)
    forge.faults.fail(refused, 403)
    close(bot, issue)

    (failed,) = [action for action in bot.actions(issue) if action.status == "failed"]
    bot.context.maintainer(bot.repo, MAINTAINER).discard(failed.id)
    bot.work()

    assert (issue.closed_at, texts(bot, issue)) == (None, before)
    assert {action.status for action in bot.actions(issue)} == {"done", "dropped"}
