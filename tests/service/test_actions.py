"""Kinds of action, and what becomes of an action, a command or an event that goes wrong."""

import pytest
from sqlalchemy import update

from bot.actions import check_citations, kinds
from bot.actions.comment import Comment, Withdrawal
from bot.actions.label import AddLabel, RemoveLabel
from bot.actions.reaction import Reaction
from bot.feedback.maintainer import Maintainer
from bot.store import actions, issue_labels, tables
from bot.store.actions import Cause
from bot.worker import apply_events
from tests.dashboard.visitor import Visitor, new_token
from tests.support.forges import MAINTAINER
from tests.support.marks import on_github
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, NEW_CRASH, OPEN_CRASH, OPEN_ORIGINAL, SOLVED_CRASH


@pytest.fixture
def visitor(bot):
    someone = Visitor(bot.start())
    someone.sign_in(new_token(bot))
    return someone


def progress(bot, issue):
    with bot.database.reading() as db:
        return actions.progress(db, bot.repo, [issue.number]).get(issue.number)


def label_states(bot, issue):
    with bot.database.reading() as db:
        return issue_labels.states(db, bot.repo, issue.number)


def crash(*_):
    raise KeyError("a private remark")


@pytest.mark.parametrize(
    ("kind", "content", "payload"),
    [
        ("comment", '{"markdown": "x"}', Comment(markdown='{"markdown": "x"}')),
        ("withdrawal", "", Withdrawal(markdown="")),
        ("label", "bug", AddLabel(name="bug")),
        ("unlabel", "12", RemoveLabel(name="12")),
        ("reaction", '{"comment_id":"7","succeeded":false}', Reaction(comment_id="7", succeeded=False)),
    ],
)
def test_stored_actions_keep_their_form(kind, content, payload):
    assert kinds.load(kind, content) == payload
    assert (payload.kind, payload.content) == (kind, content)


@on_github
def test_an_unknown_kind_fails_and_is_never_posted(bot, visitor):
    first = bot.people.open(SOLVED_CRASH)
    with bot.database.writing() as db:
        cause = Cause(bot.clock.now(), bot.clock.now())
        odd = actions.add(db, bot.repo, OPEN_ORIGINAL, Comment(markdown="payload"), "pending", cause)
        db.execute(update(tables.actions).filter_by(id=odd).values(kind="assign"))

    bot.work()

    assert bot.own_comments(bot.forge.tracker.issues[OPEN_ORIGINAL]) == []
    assert "Failed Unreadable action (assign)" in visitor.text("/activity", view="waiting")
    assert ITS_FIX in bot.said(first)


@on_github
def test_an_action_that_crashes_blocks_no_other(bot, visitor, monkeypatch):
    monkeypatch.setattr(AddLabel, "perform", crash)
    issue = bot.start({"labels": {"apply": True}}).file(SOLVED_CRASH)

    assert ITS_FIX in bot.said(issue)
    assert "It caused an error (KeyError)" in visitor.text("/activity", view="waiting")
    assert not bot.stores("a private remark")


@on_github
def test_a_command_that_crashes_blocks_no_answer(bot, visitor, monkeypatch):
    monkeypatch.setattr(Maintainer, "retriage", crash)
    command = bot.people.comment(bot.file(NEW_CRASH), MAINTAINER, "/dejabug retriage")

    assert ITS_FIX in bot.said(bot.file(SOLVED_CRASH))
    assert command.bot_reactions == ["confused"]
    assert "Set aside Skipped a command" in visitor.text("/activity")


@on_github
def test_an_event_that_crashes_blocks_no_other(bot, visitor, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(apply_events, "_save_comments", crash)
        lost = bot.file(OPEN_CRASH)

    assert ITS_FIX in bot.said(bot.file(SOLVED_CRASH))
    assert f"Set aside Skipped a webhook : #{lost.number}" in visitor.text("/activity")


@on_github
def test_an_action_that_is_being_retried_waits_in_activity_and_can_be_retried_at_once(bot, forge, visitor):
    forge.faults.fail("POST .*/comments", 503, times=1000)
    issue = bot.file(SOLVED_CRASH)
    waiting = visitor.text("/activity", view="waiting")
    assert all(part in waiting for part in (f"Retrying Comment on #{issue.number}", "503", "Retry Discard"))
    assert progress(bot, issue) == "retrying"

    forge.faults.clear()
    visitor.post("/activity", back="/models", do="retry", id=bot.actions(issue)[0].id)
    assert progress(bot, issue) == "queued"
    bot.work(wait=False)

    assert ITS_FIX in bot.said(issue)
    assert progress(bot, issue) is None


@on_github
def test_a_label_that_was_refused_is_not_taken_as_on_the_issue_until_a_retry_sets_it(bot, forge, visitor):
    issue = bot.file(NEW_CRASH)
    forge.faults.fail("POST .*/labels", 403)
    bot.context.maintainer(bot.repo, MAINTAINER).accept_label(issue.number, "question")
    bot.work()
    assert (label_states(bot, issue), progress(bot, issue)) == ({}, "failed")

    visitor.do("/activity", do="retry", id=next(a.id for a in bot.actions(issue) if a.status == "failed"))

    assert issue.labels == ["question"]
    assert bot.stored(issue.number).labels == ("question",)


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_404_on_an_edit_is_a_deletion_only_if_the_thread_agrees(bot, forge, is_deleted):
    issue = bot.start().file(SOLVED_CRASH)
    if is_deleted:
        del forge.tracker.comments[bot.own_comments(issue)[0].id]
    else:
        forge.faults.fail("PATCH .*/comments", 404)

    bot.people.edit(issue, title=OPEN_CRASH.title, body=OPEN_CRASH.body)
    bot.work()

    assert bot.actions(issue)[-1].status == ("dropped" if is_deleted else "done")
    assert bot.said(issue) is None if is_deleted else f"#{OPEN_ORIGINAL}" in bot.said(issue)


@pytest.mark.parametrize("deleted", ["issue", "comment"])
def test_a_deletion_whose_webhook_was_missed_is_caught_up(bot, forge, deleted):
    issue = bot.start().file(SOLVED_CRASH)
    if deleted == "issue":
        del forge.tracker.issues[ITS_ORIGINAL]
    else:
        del forge.tracker.comments[next(c.id for c in forge.tracker.thread(ITS_ORIGINAL) if ITS_FIX in c.body)]

    bot.fire("citations")

    assert ITS_FIX not in bot.said(issue)


@on_github
def test_citations_are_checked_a_few_at_a_time_in_rotation(bot, forge, clock, monkeypatch):
    monkeypatch.setattr(check_citations, "CHECKS_AN_HOUR", 1)
    bot.start().file(SOLVED_CRASH)
    bot.file(OPEN_CRASH)
    forge.faults.requests.clear()

    for hour in range(1, 7):
        clock.advance(hours=1)
        bot.fire("citations")
        assert forge.faults.count(r"GET .*/issues/\d+$") == hour

    assert all(forge.faults.count(f"GET .*/issues/{number}$") for number in (ITS_ORIGINAL, OPEN_ORIGINAL))


@on_github
def test_a_token_that_lost_its_access_purges_no_citation(bot, forge):
    issue = bot.start().file(SOLVED_CRASH)
    forge.faults.fail("GET .*/issues", 404, times=1000)

    bot.fire("citations")

    assert ITS_FIX in bot.actions(issue)[-1].content
