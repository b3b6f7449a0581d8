"""Decisions in the inbox can be undone, and a stale page overturns none."""

import json

import pytest

from bot.actions.perform import perform_actions
from bot.feedback import closing
from bot.feedback.undo import undo
from tests.support.bot import REPO
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, ITS_ORIGINAL, OPEN_CRASH, SOLVED_CRASH

pytestmark = on_github


def state(bot, visitor, issue):
    stored = bot.stored(issue.number)
    return issue.labels[:], bot.said(issue), stored.labels, stored.duplicate_of, visitor.card(issue.number)


@pytest.mark.parametrize("settings", [{}, {"labels": {"apply": ["area:*"]}}], ids=["suggest", "apply"])
@pytest.mark.parametrize("verb", ["accept", "reject"])
def test_undo_restores_the_forge_the_feedback_and_the_card(bot, visitor, verb, settings):
    issue = bot.start(settings).file(SOLVED_CRASH)
    before = state(bot, visitor, issue)

    assert "Undo" in visitor.decide(verb, visitor.as_shown(issue))
    assert (bot.said(issue) != before[1], visitor.inbox()) == (True, [])
    bot.clock.advance(seconds=5)
    visitor.decide("undo", {"number": issue.number})

    assert state(bot, visitor, issue) == before
    assert "No feedback yet" in visitor.text("/activity", view="feedback")


@on_sqlite
def test_undoing_a_rejection_holds_the_comment_again_and_does_not_post_it(bot, visitor):
    issue = bot.start({"mode": "approve"}).file(SOLVED_CRASH)
    visitor.decide("reject", visitor.as_shown(issue))
    assert ITS_FIX not in visitor.text("/activity", view="waiting")

    visitor.decide("undo", {"number": issue.number})

    assert ITS_FIX in visitor.text("/activity", view="waiting")
    assert bot.said(issue) is None


@on_sqlite
def test_undo_leaves_a_later_decision_of_a_teammate_alone(bot, visitor):
    issue = bot.file(SOLVED_CRASH)
    visitor.decide("reject", visitor.as_shown(issue))
    bot.context.maintainer(bot.repo, "maintainer-2").accept_duplicate(issue.number, ITS_ORIGINAL)

    assert "No decision" in visitor.decide("undo", {"number": issue.number})
    assert (visitor.inbox(), bot.stored(issue.number).duplicate_of) == ([issue.number], ITS_ORIGINAL)


@on_sqlite
@pytest.mark.parametrize("verb", ["reject", "reject-match"])
def test_a_stale_page_does_not_overturn_a_confirmed_duplicate(bot, visitor, verb):
    issue = bot.file(SOLVED_CRASH)
    stale = visitor.as_shown(issue)
    bot.context.maintainer(bot.repo, "maintainer-2").accept_duplicate(issue.number, ITS_ORIGINAL, REPO)

    assert "Someone has decided" in visitor.decide(verb, stale)
    assert bot.stored(issue.number).duplicate_of == ITS_ORIGINAL


@on_sqlite
@pytest.mark.parametrize("mode", ["comment", "approve", "shadow"])
def test_accept_says_when_it_will_comment(bot, visitor, mode):
    issue = bot.start({"mode": mode}).file(SOLVED_CRASH)
    says_so = "Accept and comment" in visitor.card(issue.number)

    visitor.decide("accept", visitor.as_shown(issue))

    assert says_so == ("This was marked as" in (bot.said(issue) or "")) == (mode == "comment")


@on_sqlite
@pytest.mark.parametrize(("status", "words"), [(503, "The forge is not answering"), (403, "The forge refused")])
def test_a_label_that_did_not_reach_the_forge_is_not_shown_as_set(bot, forge, visitor, status, words):
    issue = bot.file(SOLVED_CRASH)
    forge.faults.fail("POST .*/labels", status, times=1000)

    visitor.post("/inbox", do="accept-label", issue=json.dumps({"number": issue.number}), label="question")
    bot.work(wait=False)

    card = visitor.card(issue.number)
    assert words in card
    assert "question" not in card.replace("question (not set yet)", "")


@on_sqlite
@pytest.mark.parametrize("waits", [True, False], ids=["slowly", "before the forge has it"])
def test_accept_undo_accept_sets_every_label_and_rejects_none(bot, visitor, waits):
    issue = bot.file(SOLVED_CRASH)

    for verb in ("accept", "undo", "accept"):
        seen = {"number": issue.number} if verb == "undo" else visitor.as_shown(issue)
        visitor.post("/inbox", back="/", do=verb, issue=json.dumps(seen))
        if waits or verb == "accept":
            bot.work()

    assert sorted(issue.labels) == list(bot.stored(issue.number).labels) == ["area:cache", "bug"]
    assert " rejected " not in visitor.text("/activity", view="feedback").partition("Feedback")[2]


@on_sqlite
def test_a_bulk_decision_that_partly_fails_can_be_undone(bot, visitor):
    first, second = bot.file(SOLVED_CRASH), bot.file(OPEN_CRASH)

    notice = visitor.decide("accept", visitor.as_shown(first), visitor.as_shown(second) | {"labels": ["bug", "gone"]})
    assert "1 of 2 could not be done" in notice
    assert (bool(first.labels), second.labels) == (True, [])

    visitor.undo()
    assert (first.labels, visitor.inbox()) == ([], [second.number, first.number])


@on_sqlite
def test_undo_leaves_a_teammates_close_alone(bot, forge, visitor):
    issue = bot.file(SOLVED_CRASH)
    visitor.decide("done", visitor.as_shown(issue))
    closing.close_as_fixed(bot.context.maintainer(bot.repo, "maintainer-2"), issue.number)

    visitor.decide("undo", {"number": issue.number})

    assert issue.closed_at


@on_sqlite
def test_an_answer_that_is_under_way_during_an_undo_is_not_stored(bot, visitor, monkeypatch):
    issue = bot.file(SOLVED_CRASH)
    before, triage = state(bot, visitor, issue), bot.context.triager.answer

    def triage_and_undo(*arguments):
        found = triage(*arguments)
        undo(bot.context.maintainer(bot.repo, "maintainer-2"), issue.number)
        return found

    visitor.post("/inbox", back="/", do="accept", issue=json.dumps(visitor.as_shown(issue)))
    perform_actions(bot.context, REPO)
    monkeypatch.setattr(bot.context.triager, "answer", triage_and_undo)
    bot.work()

    assert state(bot, visitor, issue) == before
