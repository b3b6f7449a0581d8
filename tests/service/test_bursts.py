"""Many webhooks at once."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from sqlalchemy import func, select

from bot.store import tables
from bot.worker.rush import LONGEST_PAUSE, WEBHOOKS_IN_A_RUSH, WINDOW, Rush
from tests.support.marks import on_github
from tests.support.samples import SOLVED_CRASH


@on_github
def test_each_of_many_at_once_is_stored_once_and_gets_its_own_answer(bot, forge):
    bot.start(trained=False)
    issue = forge.tracker.add_issue(SOLVED_CRASH)
    ours = [forge.issue_webhook("edited", issue, issue.author) for _ in range(30)]
    forge.tracker.path, forge.tracker.id = "someone/else", 7
    sent = [copy for delivery in ours for copy in (delivery, delivery, forge.issue_webhook("edited", issue, "x"))]

    with ThreadPoolExecutor(12) as pool:
        said = list(pool.map(lambda delivery: delivery.send(bot.webhook_url).json()["status"], sent))

    for first, second, stranger in zip(said[::3], said[1::3], said[2::3], strict=True):
        assert {first, second} == {"stored", "already stored"}
        assert stranger.startswith("ignored")
    with bot.database.reading() as db:
        assert db.scalar(select(func.count()).select_from(tables.events)) == len(ours)


def pause_of(rush, clock):
    before = clock.now()
    rush.give_way()
    return clock.now() - before


def test_jobs_wait_for_a_rush_but_not_for_a_few_webhooks(clock):
    rush = Rush(clock)
    for _ in range(WEBHOOKS_IN_A_RUSH - 1):
        rush.note_webhook()
    assert pause_of(rush, clock) == timedelta()

    rush.note_webhook()
    assert pause_of(rush, clock) == WINDOW
    assert pause_of(rush, clock) == timedelta()


def test_an_endless_rush_does_not_stop_the_jobs(clock, monkeypatch):
    rush, sleep = Rush(clock), clock.sleep

    def sleep_through_more(seconds):
        sleep(seconds)
        for _ in range(WEBHOOKS_IN_A_RUSH):
            rush.note_webhook()

    monkeypatch.setattr(clock, "sleep", sleep_through_more)
    clock.sleep(0)

    assert pause_of(rush, clock) == LONGEST_PAUSE
