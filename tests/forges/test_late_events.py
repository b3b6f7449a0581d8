"""A webhook that comes late, or is sent again, turns nothing back."""

import pytest

from bot.store import changes
from tests.support.forges import MAINTAINER
from tests.support.marks import on_forges, on_github, on_sqlite
from tests.support.samples import ITS_ORIGINAL, NEW_CRASH, SOLVED_CRASH

pytestmark = on_sqlite


def replay(bot, delivery):
    bot.deliver(delivery)
    bot.work(wait=False)


@pytest.mark.parametrize("forge_answers", [True, False])
def test_a_private_repository_stays_private(bot, forge, forge_answers):
    issue = bot.start().file(NEW_CRASH)
    old = forge.issue_webhook("edited", issue, issue.author)
    forge.tracker.private = True
    bot.people.edit(issue, title="Reworded")
    bot.work()
    assert bot.repo.private

    forge.faults.fail("GET", 503, times=0 if forge_answers else 1000)
    replay(bot, old)

    assert bot.repo.private if forge_answers else bot.repo.private is not False


def test_changes_of_one_second_end_as_the_forge_has_them_in_any_order(bot, forge):
    issue = bot.start().file(NEW_CRASH, labels=["bug", "question"])
    bot.clock.advance(seconds=1)
    issue.updated_at, deliveries = forge.tracker.now(), []
    for name, change in [("bug", {"title": "Reworded"}), ("question", {"closed_at": issue.updated_at})]:
        issue.labels.remove(name)
        vars(issue).update(change)
        deliveries.append(forge.issue_webhook("unlabeled", issue, MAINTAINER, name))

    for delivery in reversed(deliveries):
        replay(bot, delivery)

    stored = bot.stored(issue.number)
    assert (stored.title, stored.state, stored.labels) == ("Reworded", "closed", ())


@on_forges("github", "gitlab")
def test_a_secret_that_was_edited_out_of_a_comment_at_once_stays_out(bot, forge):
    issue = bot.start().file(NEW_CRASH)
    comment = forge.tracker.add_comment(issue.number, "user-900", "my secret words")
    old = forge.comment_webhook("created", comment)
    comment.body = "Same here."
    replay(bot, forge.comment_webhook("edited", comment))

    replay(bot, old)

    assert not bot.stores("my secret words")


@pytest.mark.parametrize("was_stored", [True, False])
def test_an_issue_that_is_gone_unannounced_stays_gone(bot, forge, was_stored):
    bot.start().forge.on_change = (old := []).append
    issue = bot.people.open(NEW_CRASH, title="a title to forget")
    if was_stored:
        bot.sync()
    del forge.tracker.issues[issue.number]
    bot.clock.advance(hours=1)
    bot.sync(full=True)

    replay(bot, old[0])

    assert not bot.stores("a title to forget")


@on_github
def test_an_issue_of_last_week_gets_no_comment(bot, forge):
    bot.start().forge.on_change = (old := []).append
    issue = bot.people.open(SOLVED_CRASH)
    bot.clock.advance(weeks=1)
    bot.fire("sync forge")

    replay(bot, old[0])

    assert (bool(bot.stored(issue.number)), bot.said(issue)) == (True, None)


def test_a_pull_request_is_stored_as_the_forge_has_it(bot, forge):
    bot.start().forge.on_change = (old := []).append
    edited, deleted = (bot.people.propose(number, "A secret title", "") for number in (900, 901))
    edited.title = "A plain title"
    del forge.tracker.changes[deleted.number]

    for delivery in old:
        replay(bot, delivery)

    with bot.database.reading() as db:
        assert [change.title for change in changes.everything(db, bot.repo)] == ["A plain title"]


@on_github
def test_a_label_keeps_its_newest_name(bot, forge):
    bot.start().people.rename_labels({"bug": "defect"})
    old = forge.webhook("label", "edited", MAINTAINER, label={"name": "defect"}, changes={"name": {"from": "bug"}})
    bot.sync()
    bot.people.rename_labels({"defect": "bug"})
    bot.sync()

    replay(bot, old)

    assert "bug" in bot.stored(ITS_ORIGINAL).labels
