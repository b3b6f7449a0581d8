"""The contract suite's core: on every forge, a new issue gets one comment and never two."""

from bot.issues.records import MARKER
from tests.support.bot import WITHDRAWN
from tests.support.marks import on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, OPEN_CRASH, OPEN_ORIGINAL, SOLVED_CRASH, VAGUE

POST_COMMENT = r"POST .*/comments"


def test_a_solved_crash_gets_its_original_and_the_fix(bot):
    issue = bot.start().file(SOLVED_CRASH)

    assert f"#{ITS_ORIGINAL}" in bot.said(issue)
    assert ITS_FIX in bot.said(issue)
    assert [(action.kind, action.status) for action in bot.actions(issue)] == [("comment", "done")]


def test_redelivering_everything_changes_nothing(bot, forge):
    issue = bot.start().file(SOLVED_CRASH)
    forge.faults.requests.clear()

    for delivery in list(bot.deliveries):
        assert delivery.send(bot.webhook_url).json() == {"status": "already stored"}
    bot.deliver(forge.issue_webhook("opened", issue, issue.author))
    bot.work()

    assert bot.said(issue)
    assert forge.faults.count("POST|PATCH") == 0


def test_a_502_after_the_forge_stored_the_comment_does_not_post_again(bot, forge):
    bot.start()
    issue = bot.people.open(SOLVED_CRASH)
    forge.on_change = lambda delivery: None
    forge.faults.fail(POST_COMMENT, 502, after_storing=True)

    bot.work()

    assert ITS_FIX in bot.said(issue)
    assert forge.faults.count(POST_COMMENT) == 1
    assert bot.actions(issue)[0].status == "done"


@on_sqlite
def test_a_502_before_storing_is_tried_again(bot, forge):
    bot.start()
    forge.faults.fail(POST_COMMENT, 502, times=3)

    assert ITS_FIX in bot.said(bot.file(SOLVED_CRASH))


@on_sqlite
def test_a_strangers_copy_of_the_marker_is_not_taken_for_the_bots_comment(bot, forge):
    bot.start()
    forge.faults.fail(POST_COMMENT, 502)
    issue = bot.people.open(SOLVED_CRASH)
    forged = bot.people.comment(issue, "user-900", f"{MARKER}\nnothing to see")

    bot.work()

    assert ITS_FIX in bot.said(issue)
    assert forged.body.endswith("nothing to see")


@on_sqlite
def test_a_rate_limit_is_waited_out(bot, forge, clock):
    bot.start()
    forge.faults.fail(POST_COMMENT, 429, headers={"Retry-After": "120"})
    issue = bot.file(SOLVED_CRASH)

    assert (bot.own_comments(issue)[0].created_at - issue.created_at).total_seconds() == 120


@on_sqlite
def test_a_locked_issue_fails_once_and_keeps_the_cause(bot, forge):
    issue = bot.start().people.open(SOLVED_CRASH)
    issue.locked = True

    bot.work()

    (action,) = bot.actions(issue)
    assert (action.status, forge.faults.count(POST_COMMENT)) == ("failed", 1)
    assert "locked" in action.reason


def test_an_edit_rewrites_the_comment_in_place(bot):
    issue = bot.start().file(SOLVED_CRASH)
    (first,) = bot.own_comments(issue)

    bot.people.edit(issue, title=OPEN_CRASH.title, body=OPEN_CRASH.body)
    bot.work()

    assert bot.own_comments(issue) == [first]
    assert f"#{OPEN_ORIGINAL}" in bot.said(issue)
    assert ITS_FIX not in bot.said(issue)


@on_sqlite
def test_an_edit_that_leaves_nothing_to_say_withdraws_the_suggestion(bot):
    issue = bot.start({"labels": {"comment_alone": False}}).file(SOLVED_CRASH)

    bot.people.edit(issue, title=VAGUE.title, body="")
    bot.work()

    assert bot.said(issue) == WITHDRAWN


@on_sqlite
def test_a_trace_added_by_an_edit_gets_the_first_comment(bot):
    issue = bot.start({"labels": {"comment_alone": False}}).file(VAGUE)
    assert bot.said(issue) is None

    bot.people.edit(issue, body=SOLVED_CRASH.body)
    bot.work()

    assert ITS_FIX in bot.said(issue)


def test_a_comment_that_a_person_deleted_stays_deleted(bot):
    issue = bot.start().file(SOLVED_CRASH)
    bot.people.delete_comment(bot.own_comments(issue)[0])

    for record in (OPEN_CRASH, SOLVED_CRASH):
        bot.people.edit(issue, body=record.body)
        bot.work()

    assert bot.said(issue) is None
    assert bot.silence(issue) == "a person deleted the bot's comment"


@on_sqlite
def test_an_update_that_overtakes_the_opening_still_gives_one_comment_on_the_newer_text(bot, forge):
    bot.start()
    held = []
    forge.on_change = held.append
    issue = bot.people.open(OPEN_CRASH)
    bot.people.edit(issue, title=SOLVED_CRASH.title, body=SOLVED_CRASH.body)
    forge.on_change = bot.deliver

    for delivery in reversed(held):
        bot.deliver(delivery)
        bot.work()

    assert ITS_FIX in bot.said(issue)
    assert bot.stored(issue.number).title == SOLVED_CRASH.title


@on_sqlite
def test_a_lost_database_finds_its_own_comment_again(bot, environment):
    issue = bot.start().file(SOLVED_CRASH)
    bot.stop()
    for file in environment.home.glob("dejabug.sqlite*"):
        file.unlink()

    bot.start().deliver(bot.forge.issue_webhook("opened", issue, issue.author))
    bot.work()

    assert len(bot.own_comments(issue)) == 1
