"""Likely owners, and assigning them."""

import json

from tests.dashboard.visitor import Visitor, new_token
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import SOLVED_CRASH, VAGUE

OWNER = "maintainer-2"


def with_codeowners(bot, settings=None):
    bot.start(settings).forge.tracker.files["CODEOWNERS"] = rf"{'.*' if bot.forge.kind == 'gitea' else '*'}.py @{OWNER}"
    bot.fire("sync forge")
    return bot


@on_sqlite
def test_the_command_assigns_the_owner_and_an_outsider_is_a_failure(bot):
    issue = with_codeowners(bot).file(SOLVED_CRASH)
    assert (issue.assignees, OWNER in bot.said(issue)) == ([], False)

    bot.people.comment(issue, MAINTAINER, "/dejabug assign\n/dejabug assign @user-999")
    bot.work()

    assert issue.assignees == [OWNER]
    assert [a.status for a in bot.actions(issue) if a.kind == "assignment"] == ["done", "failed"]


@on_github
def test_assigning_alone_is_opt_in_happens_once_and_yields_to_people(bot):
    issue = with_codeowners(bot, {"assign": True}).file(SOLVED_CRASH)
    assert issue.assignees == [OWNER]
    bot.people.edit(issue, assignees=[], title="It still crashes")
    taken = bot.people.open(SOLVED_CRASH)
    taken.assignees = [MAINTAINER]
    bot.work()

    assert (issue.assignees, taken.assignees) == ([], [MAINTAINER])
    assert sum(bool(other.assignees) for other in bot.forge.tracker.issues.values()) == 1


@on_github
def test_mine_holds_what_is_owned_by_file_or_label_until_another_is_assigned(bot):
    with_codeowners(bot, {"owners": {"question": f"@{OWNER}"}})
    crash, question = bot.file(SOLVED_CRASH), bot.file(VAGUE, labels=["question"])
    visitor = Visitor(bot)
    visitor.sign_in(new_token(bot, OWNER))
    assert {crash.number, question.number} <= set(visitor.inbox(view="mine"))
    assert f"{OWNER} by the label question" in visitor.card(question.number)

    visitor.do("/inbox", do="assign", issue=json.dumps({"number": crash.number}), login=MAINTAINER)

    assert crash.assignees == [MAINTAINER]
    assert crash.number not in visitor.inbox(view="mine")
