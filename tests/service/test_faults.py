"""Faults that need no real process. `tests/faults` has those that do."""

import pytest
from sqlalchemy import event, select

from bot.store import tables
from bot.web.access.viewer import Viewer
from bot.web.monitoring import Metrics
from bot.worker.schedules import sweep
from tests.support.marks import on_github, on_sqlite
from tests.support.samples import ITS_FIX, SOLVED_CRASH

pytestmark = on_github


@on_sqlite
def test_a_full_disk_acknowledges_nothing(bot, forge):
    bot.start()
    issue = forge.tracker.add_issue(SOLVED_CRASH.model_copy(update={"body": SOLVED_CRASH.body + " word" * 100_000}))
    delivery = forge.issue_webhook("opened", issue, issue.author)

    def allow_no_growth(connection, *_):
        # SQLite then fails just as it does on a full disk.
        connection.execute("PRAGMA max_page_count=1")

    event.listen(bot.database.engine, "checkout", allow_no_growth)
    assert delivery.send(bot.webhook_url).status_code == 503
    assert not bot.stores(issue.title)

    event.remove(bot.database.engine, "checkout", allow_no_growth)
    bot.database.engine.dispose()
    assert delivery.send(bot.webhook_url).status_code == 202


def test_a_revoked_token_keeps_the_comment_until_there_is_a_new_one(bot, forge, clock):
    bot.start()
    good, forge.token = forge.token, "another"
    issue = bot.people.open(SOLVED_CRASH)
    bot.work(wait=False)
    clock.advance(seconds=30)
    (waiting,) = bot.actions(issue)
    samples = {
        (s.name, *s.labels.values()): s.value
        for metric in Metrics(bot.context, Viewer("admin")).collect()
        for s in metric.samples
    }
    assert (waiting.status, "401" in waiting.reason) == ("pending", True)
    assert samples["dejabug_forge_errors_total", "forge", "BadTokenError"] == 1
    assert samples["dejabug_queue_age_seconds", bot.repo.name, "actions"] == 30
    assert samples["dejabug_model_age_seconds", bot.repo.name] == 31

    forge.token = good
    bot.work()

    assert ITS_FIX in bot.said(issue)
    (delay,) = (
        metric for metric in Metrics(bot.context, Viewer("admin")).collect() if "time_to_comment" in metric.name
    )
    assert delay.samples[0].value == 30


@on_sqlite
def test_an_issue_that_vanished_unannounced_fails_once(bot, forge):
    issue = bot.start().people.open(SOLVED_CRASH)
    del forge.tracker.issues[issue.number]

    bot.work()

    assert [(action.status, action.attempts) for action in bot.actions(issue)] == [("failed", 1)]


@pytest.mark.parametrize(("days", "kept"), [(29, True), (31, False)])
def test_old_events_are_pruned(bot, clock, days, kept):
    bot.start().file(SOLVED_CRASH)
    clock.advance(days=days)

    sweep(bot.context)

    with bot.database.reading() as db:
        assert bool(db.execute(select(tables.events)).all()) == kept
