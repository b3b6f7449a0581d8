"""What is edited out of a cited issue leaves the bot's comments too."""

import re

import pytest

from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, SOLVED_CRASH

pytestmark = [on_github, on_sqlite]
NAME = "Madeupname"


def edit_original(bot, **changes):
    bot.people.edit(bot.forge.tracker.issues[ITS_ORIGINAL], **changes)
    bot.work()


@pytest.mark.parametrize("mode", ["comment", "approve"])
def test_a_name_that_leaves_the_title_leaves_the_comment(bot, forge, mode):
    issue, title = bot.start().file(SOLVED_CRASH), forge.tracker.issues[ITS_ORIGINAL].title
    edit_original(bot, title=f"{title} for {NAME}")
    assert NAME in bot.said(issue)

    edit_original(bot.start({"mode": mode}), title=title)

    assert NAME not in bot.said(issue)
    assert (ITS_FIX in bot.said(issue)) == (mode == "comment")
    assert not bot.stores(NAME)


def test_evidence_that_leaves_the_body_leaves_the_comment(bot, forge):
    issue = bot.start().file(SOLVED_CRASH)
    function = re.search(r"Both show `\w+` in `(\w+)`", bot.said(issue))[1]

    # Evidence can come from any report of the problem.
    for report in list(forge.tracker.issues.values()):
        if function in report.body and report is not issue:
            bot.people.edit(report, body=report.body.replace(function, "redacted"))
    bot.work()

    assert f"in `{function}`" not in bot.said(issue)


def test_an_edit_that_takes_nothing_shown_away_withdraws_nothing(bot, forge):
    issue, original = bot.start().file(SOLVED_CRASH), forge.tracker.issues[ITS_ORIGINAL]
    said, body = bot.said(issue), original.body
    edit_original(bot.start({"mode": "approve"}), body=f"{body}\n\nAn aside.")

    edit_original(bot, body=body, title=f"[Solved] {original.title}")

    assert bot.said(issue) == said
