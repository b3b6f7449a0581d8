"""What maintainers do anyway is the feedback."""

import pytest

from bot.store import feedback, suggestions
from tests.support.bot import EVERY_LABEL, REPO
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_ORIGINAL, OPEN_ORIGINAL, SOLVED_CRASH

pytestmark = on_github


def feedback_on(bot, issue):
    bot.work()
    with bot.database.reading() as db:
        return feedback.on_issue(db, bot.repo, issue.number)


def refresh(bot):
    bot.queue.enqueue("refresh", REPO)
    bot.work()


def test_label_edits(bot):
    issue = bot.start({"labels": {"apply": "area:*"}}).file(SOLVED_CRASH, labels=["needs-info"])
    assert feedback_on(bot, issue) == {}

    bot.people.label(issue, "bug")
    bot.people.label(issue, "area:cli")
    bot.people.unlabel(issue, "area:cache")

    assert feedback_on(bot, issue) == {
        ("label", "bug"): "accepted",
        ("label", "area:cli"): "missed",
        ("label", "area:cache"): "rejected",
    }


@on_sqlite
def test_closing_as_a_duplicate(bot):
    right, wrong = bot.start().file(SOLVED_CRASH), bot.file(SOLVED_CRASH, author="user-900")

    bot.people.close(right, duplicate_of=ITS_ORIGINAL)
    bot.people.comment(wrong, MAINTAINER, f"Duplicate of #{OPEN_ORIGINAL}")
    bot.people.close(wrong)

    assert feedback_on(bot, right)["duplicate", f"{REPO}#{ITS_ORIGINAL}"] == "accepted"
    assert feedback_on(bot, wrong)["duplicate", f"{REPO}#{OPEN_ORIGINAL}"] == "missed"
    assert "rejected" in feedback_on(bot, wrong).values()


def test_reactions_are_counted_and_can_link_a_closed_issue(bot, clock):
    issue = bot.start().file(SOLVED_CRASH)
    (comment,) = bot.own_comments(issue)
    bot.people.close(issue)
    comment.thumbs_down = ["user-900"]
    clock.advance(hours=7)
    refresh(bot)
    assert (feedback_on(bot, issue)["reaction", ""], bot.stored(issue.number).duplicate_of) == ("rejected", None)

    comment.reactions, comment.thumbs_down = 2, []
    clock.advance(hours=7)
    refresh(bot)

    assert (feedback_on(bot, issue)["reaction", ""], bot.stored(issue.number).duplicate_of) == (
        "accepted",
        ITS_ORIGINAL,
    )


@on_sqlite
def test_polling_sees_new_issues_edits_and_feedback_with_no_webhook(bot, forge):
    bot.start(EVERY_LABEL)
    forge.on_change = lambda delivery: None
    issue = bot.people.open(SOLVED_CRASH)
    refresh(bot)
    assert "`bug`" in bot.said(issue)

    bot.people.label(issue, "bug")
    bot.people.edit(issue, body=f"{issue.body} Please help.")
    refresh(bot)

    assert feedback_on(bot, issue) == {("label", "bug"): "accepted"}
    assert "`bug`" not in bot.said(issue)


@on_sqlite
def test_its_own_labels_echoed_out_of_order_are_no_feedback(bot, forge):
    issue = bot.start({"labels": {"apply": True}}).people.open(SOLVED_CRASH)
    echoes = []
    forge.on_change = echoes.append
    bot.work()
    assert len(issue.labels) == 2

    for echo in reversed(echoes):
        bot.deliver(echo)
    bot.work()

    with bot.database.reading() as db:
        assert feedback.on_issue(db, bot.repo, issue.number) == {}


@on_sqlite
@pytest.mark.parametrize(("actor", "label"), [(MAINTAINER, "needs-triage"), ("labeller[bot]", "bug")])
def test_a_workflow_label_or_another_bots_leaves_the_issue_in_the_inbox(bot, forge, actor, label):
    issue = bot.start().file(SOLVED_CRASH)

    issue.labels = [label]
    bot.deliver(forge.issue_webhook("labeled", issue, actor, label))
    bot.work()

    with bot.database.reading() as db:
        assert suggestions.find(db, bot.repo, issue.number).reviewed_at is None
