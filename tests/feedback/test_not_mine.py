"""A reporter says that the duplicate is not their problem."""

import pytest

from tests.dashboard.visitor import Visitor, new_token
from tests.support.bot import REPO, WITHDRAWN
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import OPEN_CRASH, VAGUE

pytestmark = [on_github, on_sqlite]


def by_command(bot, issue, login):
    bot.people.comment(issue, login, "/dejabug wrong")
    bot.work()


def by_thumb(bot, issue, login):
    bot.own_comments(issue)[0].thumbs_down.append(login)
    bot.queue.enqueue("refresh", REPO)
    bot.work()


@pytest.mark.parametrize("objects", [by_command, by_thumb])
def test_only_the_reporter_can_have_the_claim_withdrawn(bot, objects):
    issue, visitor = bot.start().file(OPEN_CRASH), Visitor(bot)
    visitor.sign_in(new_token(bot))
    claim = bot.said(issue)

    objects(bot, issue, "user-901")
    assert bot.said(issue) == claim
    assert f"#{issue.number}" in visitor.text("/", view="clusters")

    bot.start({"mode": "approve"})
    objects(bot, issue, issue.author)
    assert bot.said(issue) == WITHDRAWN
    assert "reporter said" in bot.silence(issue)
    assert f"#{issue.number}" not in visitor.text("/", view="clusters")
    assert "The reporter says that it is not #" in visitor.card(issue.number, view="answered")

    bot.people.comment(issue, MAINTAINER, "/dejabug close")
    bot.people.edit(issue, body=issue.body + "\nStill there.")
    bot.work()
    assert (issue.closed_at, bot.said(issue)) == (None, WITHDRAWN)


def test_a_reporter_cannot_withdraw_a_comment_that_names_no_duplicate(bot):
    issue = bot.start().file(
        VAGUE, title="Crash on load", body="It crashes with an error, see the screenshot: ![](a.png)"
    )
    question = bot.said(issue)

    by_command(bot, issue, issue.author)

    assert question
    assert bot.said(issue) == question
