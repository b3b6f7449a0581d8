"""The bot's one question and what follows from the reply, on every forge."""

import pytest

from bot.store import feedback
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import (
    CRASH_FIXED_IN_LATER_VERSION,
    ITS_FIX,
    NEW_CRASH,
    OPEN_CRASH,
    OPEN_ORIGINAL,
    SCREENSHOT,
    SOLVED_CRASH,
    VAGUE,
)

ASKS_FOR_TEXT = "pasted as text?"


def reply(bot, issue, body):
    bot.people.comment(issue, issue.author, body)
    bot.work()


def test_the_answer_to_a_reply_is_posted_anew_and_the_question_deleted(bot, forge):
    forge.tracker.labels.add("needs info")
    issue = bot.start({"ask_label": "needs info"}).file(SCREENSHOT)
    (question,) = bot.own_comments(issue)
    assert ASKS_FOR_TEXT in question.body
    assert issue.labels == ["needs info"]

    reply(bot, issue, SOLVED_CRASH.body)
    bot.fire("sync forge")

    assert ITS_FIX in bot.said(issue)
    assert bot.own_comments(issue)[0].id != question.id
    assert issue.labels == []

    # The deletion was the bot's own, so the comment can still be edited.
    bot.people.comment(issue, MAINTAINER, "/dejabug wrong")
    bot.work()
    assert ITS_FIX not in bot.said(issue)


@on_sqlite
@pytest.mark.parametrize("request_line", ["DELETE .*/comments", "POST .*/comments"])
@pytest.mark.parametrize("after_storing", [False, True])
def test_a_fault_while_replacing_the_question_leaves_one_answer(bot, forge, request_line, after_storing):
    issue = bot.start().file(SCREENSHOT)
    forge.faults.fail(request_line, 502, after_storing=after_storing)

    reply(bot, issue, SOLVED_CRASH.body)

    assert ITS_FIX in bot.said(issue)


@on_sqlite
def test_a_question_that_a_person_deleted_gets_no_answer_even_if_no_webhook_told(bot, forge):
    issue = bot.start().file(SCREENSHOT)
    del forge.tracker.comments[bot.own_comments(issue)[0].id]

    reply(bot, issue, SOLVED_CRASH.body)

    assert bot.said(issue) is None


@on_sqlite
@on_github
@pytest.mark.parametrize("text", ["Sorry, I closed that window.", NEW_CRASH.body])
def test_it_asks_once_and_leaves_the_question_above_a_reply_that_it_cannot_use(bot, forge, text):
    forge.tracker.labels.add("needs info")
    issue = bot.start({"ask_label": "needs info"}).file(SCREENSHOT)
    question = bot.said(issue)

    reply(bot, issue, text)
    bot.people.edit(issue, title="It still crashes on my recordings")
    bot.work()

    assert (bot.said(issue), issue.labels) == (question, [])


@on_sqlite
@on_github
def test_the_version_decides_between_upgrade_and_regression(bot):
    no_version = CRASH_FIXED_IN_LATER_VERSION.body.partition("### tidepool version")[0]
    bot.start().with_project()
    for author, text, advice in (
        ("user-1", "2.3", "and you run `2.3`.** Upgrading"),
        ("user-2", "I'm on v2.5", "regression.**"),
    ):
        issue = bot.file(CRASH_FIXED_IN_LATER_VERSION, body=no_version, author=author)
        assert "Which version of `tidepool` do you run?" in bot.said(issue)

        reply(bot, issue, text)

        assert advice in bot.said(issue)
        assert "Which version" not in bot.said(issue)


@on_sqlite
@on_github
def test_a_traceback_in_a_reply_is_triaged_only_if_it_is_the_reporters(bot):
    issue = bot.start().file(VAGUE)
    bot.people.comment(issue, "user-900", OPEN_CRASH.body)
    bot.work()
    assert bot.said(issue) is None

    reply(bot, issue, SOLVED_CRASH.body)

    assert ITS_FIX in bot.said(issue)


@on_sqlite
@on_github
def test_it_asks_in_chinese_but_not_a_maintainer_and_not_when_switched_off(bot):
    assert "能否补充" in bot.said(
        bot.start().file(SCREENSHOT, title="一运行就崩溃", body="![图](https://example.org/a.png)")
    )
    assert ASKS_FOR_TEXT not in (bot.said(bot.file(SCREENSHOT, author=MAINTAINER)) or "")
    assert ASKS_FOR_TEXT not in (bot.said(bot.start({"ask": False}).file(SCREENSHOT)) or "")


@on_sqlite
@on_github
@pytest.mark.parametrize(
    ("text", "outcome"), [("That worked, thanks!", "accepted"), ("That did not help.", "rejected"), ("Will try.", None)]
)
def test_the_reporters_word_is_feedback_on_the_fix(bot, text, outcome):
    issue = bot.start().file(SOLVED_CRASH)

    reply(bot, issue, text)

    with bot.database.reading() as db:
        given = feedback.on_issue(db, bot.repo, issue.number)
    assert [verdict for (kind, _), verdict in given.items() if kind == "fix"] == ([outcome] if outcome else [])


@on_sqlite
def test_the_comment_is_brought_up_to_date_when_its_match_is_closed(bot, forge):
    issue = bot.start().file(OPEN_CRASH)
    assert "still open" in bot.said(issue)

    bot.people.close(forge.tracker.issues[OPEN_ORIGINAL])
    bot.work()

    assert "(closed" in bot.said(issue)
