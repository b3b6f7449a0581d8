"""Likely owners, and assigning them."""

import json

from tests.dashboard.visitor import Visitor, new_token
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import OPEN_CRASH, SOLVED_CRASH, VAGUE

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

    visitor.do("/inbox", do="assign", issue=json.dumps({"number": crash.number, "owner": MAINTAINER}))

    assert crash.assignees == [MAINTAINER]
    assert crash.number not in visitor.inbox(view="mine")


@on_sqlite
def test_several_issues_are_assigned_at_once_and_that_can_be_undone(bot):
    with_codeowners(bot)
    issues = [bot.file(record) for record in (SOLVED_CRASH, OPEN_CRASH, VAGUE)]
    visitor = Visitor(bot)
    visitor.sign_in(new_token(bot))

    notice = visitor.decide("assign", *(visitor.as_shown(issue) for issue in issues))
    assert [issue.assignees for issue in issues] == [[OWNER], [OWNER], []]
    assert "Assigned 2 issues" in notice
    assert "1 of 3 could not be done" in notice

    visitor.undo()
    assert [issue.assignees for issue in issues] == [[], [], []]
    assert f"Assign {OWNER}" in visitor.card(issues[0].number)


@on_github
@on_sqlite
def test_mine_holds_what_belongs_to_ones_team(bot, dejabug):
    issue = bot.start({"owners": {"question": "@example/Support"}}).file(VAGUE, labels=["question"])
    member, other = Visitor(bot), Visitor(bot)
    member.sign_in(dejabug("tokens", "add", "member", "--team", "@example/support").stdout.strip())
    other.sign_in(new_token(bot))

    assert (member.inbox(view="mine"), other.inbox(view="mine")) == ([issue.number], [])
